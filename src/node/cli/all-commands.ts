import { COMMANDS } from "./commands";
import { type ExitCode, exitCodeOf } from "./exit";
import { runProgram } from "./program";

export function main(args: readonly string[]): Promise<ExitCode> {
  return exitCodeOf(() => runProgram(args, COMMANDS));
}
