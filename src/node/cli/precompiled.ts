import { createRequire } from "node:module";
import type * as RunCommand from "./run-command";

/**
 * Compiling takes longer than most runs, so scripts/build-run.mjs leaves `run` beside the entry as one script, with the
 * bytecode of a sample run. Another version of Node turns the bytecode down, and compiles the script as usual.
 */
export function loadPrecompiledRun(entryUrl: string): typeof RunCommand {
  const require = createRequire(entryUrl);
  // Importing node:fs instead would load all of its lazy parts.
  const { readFileSync } = require("node:fs") as typeof import("node:fs");
  const { Script } = require("node:vm") as typeof import("node:vm");
  const read = (name: string): Buffer => readFileSync(new URL(name, entryUrl));
  const script = new Script(read("run.js").toString(), { filename: "run.js", cachedData: read("run.bytecode") });
  return script.runInThisContext()(require, entryUrl);
}
