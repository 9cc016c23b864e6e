import type { Command } from "commander";
import { EXIT, type ExitCode } from "../exit";
import { addFactoryArgument, readFactoryArgument } from "../factory-argument";
import { examples } from "../help";
import { starterScenario } from "../starter/scenario";
import { safeText } from "../terminal/safe-text";
import { print, printNotice } from "../terminal/streams";

export function define(command: Command): void {
  addFactoryArgument(command)
    .summary("print a scenario to start from")
    .description(
      "Print a commented YAML scenario for a Factory: a rule for each workstation, and stubs for emitted Work.",
    )
    .addHelpText(
      "after",
      examples([["Save it, edit it, run it", "init ./factory > week.yaml", "run ./factory --scenario week.yaml"]]),
    );
}

export async function execute(command: Command): Promise<ExitCode> {
  const { text, trouble } = await starterScenario(await readFactoryArgument(command));
  await print(text);
  if (trouble.length > 0) printNotice(`warning: The scenario is valid. ${trouble.map(safeText).join("\n")}`);
  return EXIT.ok;
}
