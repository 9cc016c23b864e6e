// Tries the installed package under other versions of Node than the one that packed it.
import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { run } from "./run.mjs";

const BIN = "node_modules/factory-emulator/dist/cli/main.js";
const EXAMPLE = "node_modules/factory-emulator/examples/newsroom";
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "factory-emulator");
const LONGEST_COMMAND_MS = 60_000;
const MINUTE_MS = 60_000;

/** The oldest Node that `engines` allows, and the later lines with long-term support. */
export function nodeVersions({ engines }) {
  return [engines.node.match(/\d+\.\d+\.\d+/)[0], "22", "24"];
}

/** Installs a Node from conda-forge, unless an earlier run has. */
function nodeAt(version) {
  const prefix = join(CACHE, `node-${version}`);
  const node = join(prefix, "bin/node");
  const works = () => `${spawnSync(node, ["-p", "process.versions.node + '.'"]).stdout}`.startsWith(`${version}.`);
  if (works()) return node;
  if (spawnSync("micromamba", ["--version"]).error) {
    throw new Error(`Node ${version} comes from conda-forge. Install micromamba, or put that Node at ${node}.`);
  }
  rmSync(prefix, { recursive: true, force: true });
  run(
    ".",
    "micromamba",
    "create",
    "-qy",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    `nodejs=${version}`,
  );
  ok(works(), `${node} is not Node ${version}.`);
  return node;
}

/** Exit 1 is a verdict on the Factory, which every Node must share. */
function command(node, cwd, args) {
  const options = { cwd, encoding: "utf8", timeout: LONGEST_COMMAND_MS, maxBuffer: 2 ** 28 };
  const { status, signal, stdout, stderr } = spawnSync(node, [BIN, ...args], options);
  ok((status === 0 || status === 1) && stdout, `${node} ${args.join(" ")}: ended by ${signal ?? status}\n${stderr}`);
  return { status, stdout };
}

async function serveAndClose(node, cwd) {
  const options = { cwd, timeout: LONGEST_COMMAND_MS, killSignal: "SIGKILL", stdio: ["ignore", "pipe", "pipe"] };
  const server = spawn(node, [BIN, "serve", EXAMPLE, "--port", "0"], options);
  const closed = once(server, "close");
  let errors = "";
  server.stderr.on("data", (text) => {
    errors += text;
  });
  try {
    const [url] = await Promise.race([once(server.stdout, "data"), closed]);
    ok(Buffer.isBuffer(url), `${node} serve did not start.\n${errors}`);
    const answer = await fetch(`${String(url).trim()}/work`);
    strictEqual(answer.status, 200, `${node} serve answered ${answer.status}: ${await answer.text()}`);
  } finally {
    server.kill("SIGTERM");
  }
  const [status, signal] = await closed;
  strictEqual(status, 0, `${node} serve closed with ${signal ?? status}.\n${errors}`);
}

function save(folder, name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return name;
}

/** Runs of real Factories, each with what its summary must say. */
function corpusRuns(consumer, corpus) {
  const runOf = (name, workType, scenario) => {
    const works = Array.from({ length: 20 }, (_, index) => ({ name: `work-${index}`, workType }));
    const work = ["--work", save(consumer, `${name}.work.json`, works)];
    return [join(corpus, "factories", name), ...work, "--scenario", save(consumer, `${name}.json`, scenario)];
  };
  const duration = { lognormal: { median: "5m", p95: "30m" } };
  const choices = [
    { weight: 9, duration },
    { weight: 1, duration, result: "failed" },
  ];
  const drawn = { seed: "nodes", until: "12h", rules: [{ choices }] };
  return [
    { args: runOf("infinite-you", "idea", drawn) },
    { args: runOf("you-agent-factory", "idea", drawn) },
    { args: runOf("packaged-tts", "task", { rules: [{ outcomes: [{ duration: "2m" }] }] }), elapsedMs: 40 * MINUTE_MS },
  ];
}

function answersUnder(node, consumer, runs) {
  const commands = [
    ...runs.flatMap(({ args }) => [
      ["run", ...args],
      ["run", ...args, "--record", "-"],
    ]),
    ["sweep", EXAMPLE, "--vary", "model=1,2", "--jobs", "2", "--json"],
    ["check", EXAMPLE, "--json"],
  ];
  return commands.map((args) => {
    const { status, stdout } = command(node, consumer, args);
    return `${args.join(" ")}: exit ${status}, ${createHash("sha256").update(stdout).digest("hex")}`;
  });
}

/** `consumer` has been exercised, so its program is compiled. The corpus is not part of the repository. */
export async function checkNodes(consumer, versions, corpus) {
  const runs = [
    { args: [EXAMPLE, "--scenario", `${EXAMPLE}/scenario.yaml`] },
    ...(existsSync(corpus) ? corpusRuns(consumer, corpus) : []),
  ];
  const expected = answersUnder(process.execPath, consumer, runs);
  for (const node of versions.map(nodeAt)) {
    run(consumer, node, "out/entries.js");
    run(consumer, node, "out/program.js", EXAMPLE);
    deepStrictEqual({ node, answers: answersUnder(node, consumer, runs) }, { node, answers: expected });
    await serveAndClose(node, consumer);
  }
  for (const { args, elapsedMs } of runs) {
    const summary = JSON.parse(command(process.execPath, consumer, ["run", ...args, "--json"]).stdout);
    ok(summary.dispatches > 0, `${args[0]} dispatched nothing.`);
    if (elapsedMs) strictEqual(summary.virtualElapsedMs, elapsedMs, `${args[0]} took ${summary.virtualElapsedMs} ms.`);
  }
}
