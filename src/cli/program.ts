import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { COMMANDS } from "./commands";
import { EXIT, type ExitCode } from "./exit";
import { examples, PROGRAM_NAME } from "./help";
import { safeLines } from "./terminal/safe-text";
import { print, printNotice } from "./terminal/streams";

const EXIT_CODES = `
Exit codes:
  0  all is well
  1  the Factory has a problem: stranded, unroutable or refused Work, a limit, an expect not met
  2  bad input, or output that cannot be written`;

function createProgram(writeOut: (text: string) => void): Command {
  return new Command(PROGRAM_NAME)
    .description("Find out what a you-agent-factory Factory will do, in virtual time, without running its workers.")
    .version(version)
    .exitOverride()
    .configureOutput({ writeOut, writeErr: (text) => printNotice(safeLines(text).trimEnd()) })
    .showHelpAfterError("Add --help for the options and examples.")
    .addHelpText(
      "after",
      examples([
        ["Run a Factory as it is", "run ./factory"],
        [
          "Start a scenario, edit it, and run under it",
          "init ./factory > week.yaml",
          "run ./factory --scenario week.yaml",
        ],
      ]),
    )
    .addHelpText("afterAll", EXIT_CODES);
}

/** Parses the arguments and runs the command that they name. */
export async function runProgram(args: readonly string[]): Promise<ExitCode> {
  let help = "";
  let exitCode: ExitCode = EXIT.ok;
  const program = createProgram((text) => {
    help += text;
  });
  const asked = [...COMMANDS].filter(([name]) => name === args[0]);
  for (const [name, load] of asked.length > 0 ? asked : COMMANDS) {
    const { define, execute } = await load();
    const command = program.command(name);
    define(command);
    command.action(async () => {
      exitCode = await execute(command);
    });
  }
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) return EXIT.badInput;
    await print(help);
  }
  return exitCode;
}
