// The wall time of `run` against that of a Node that does nothing, both with an empty environment.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { median, printTable } from "../measure.mjs";

const ROUNDS = 31;
const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The corpus is not part of the repository, so its rows appear only where it lies beside it. */
const FACTORIES = [
  ["`examples/customer-support` (JSON)", "examples/customer-support.factory.json"],
  ["`examples/newsroom` (YAML)", "examples/newsroom"],
  ["Corpus: `infinite-you` (a folder with front matter)", "../shared/corpus/factories/infinite-you"],
  ["Corpus: `you-agent-factory` (the largest)", "../shared/corpus/factories/you-agent-factory"],
].filter(([, path]) => existsSync(inProject(path)));

function wallMs(args) {
  const startedMs = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { env: {}, encoding: "utf8" });
  if (status !== 0) throw new Error(`${args.join(" ")} ended with ${status}: ${stderr}`);
  return performance.now() - startedMs;
}

export default async function startUpSection() {
  const commands = [
    ["-e", "0"],
    ...FACTORIES.map(([, path]) => [inProject("dist/cli/main.js"), "run", inProject(path)]),
  ];
  const samples = commands.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, args] of commands.entries()) samples[index].push(wallMs(args));
  }
  const [bareMs, ...runsMs] = samples.map(median);
  printTable(
    `Start-up: \`run\` against \`node -e 0\` (${bareMs.toFixed(0)} ms)`,
    ["Factory", "Wall time", "Ratio"],
    runsMs.map((ms, index) => [FACTORIES[index][0], `${ms.toFixed(0)} ms`, `${(ms / bareMs).toFixed(2)}×`]),
  );
}
