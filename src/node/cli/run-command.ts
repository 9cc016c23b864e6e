import * as run from "./commands/run";
import { type ExitCode, exitCodeOf } from "./exit";
import { runProgram } from "./program";

/** The program with `run` as its only command, so that its bundle holds nothing of the others. */
export function main(args: readonly string[]): Promise<ExitCode> {
  return exitCodeOf(() => runProgram(args, new Map([["run", async () => run]])));
}
