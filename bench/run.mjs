// npm run bench [-- [--brief] section...]. Prints Markdown tables. Each section has a process of its own.
import { spawnSync } from "node:child_process";
import { availableParallelism, cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";

const SECTIONS =
  "sweep sweep-corpus check jobs events peers scaling session memory start-up bundle seek report serve".split(" ");

const { values, positionals: asked } = parseArgs({ options: { brief: { type: "boolean" } }, allowPositionals: true });
process.env.BENCH_BRIEF = String(values.brief);
const unknown = asked.find((name) => !SECTIONS.includes(name));
if (unknown !== undefined) {
  console.error(`There is no section "${unknown}". There are: ${SECTIONS.join(", ")}.`);
  process.exit(2);
}

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, Node ${process.versions.node}`);
for (const name of asked.length > 0 ? asked : SECTIONS) {
  const program = `import(${JSON.stringify(new URL(`sections/${name}.mjs`, import.meta.url))}).then((it) => it.default())`;
  const flags = ["--expose-gc", "--max-old-space-size=8192"];
  if (spawnSync(process.execPath, [...flags, "-e", program], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
