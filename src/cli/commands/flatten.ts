import type { Command } from "commander";
import { EXIT, type ExitCode } from "../exit";
import { addFactoryArgument, readFactoryArgument } from "../factory-argument";
import { examples } from "../help";
import { printJson } from "../terminal/streams";

export function define(command: Command): void {
  addFactoryArgument(command)
    .summary("print a Factory as one JSON value")
    .description(
      "Print a Factory as one JSON value: its AGENTS.md front matter merged in, its spellings made canonical.",
    )
    .addHelpText("after", examples([["For a browser to import", "flatten ./factory > src/factory.json"]]));
}

export async function execute(command: Command): Promise<ExitCode> {
  await printJson(await readFactoryArgument(command));
  return EXIT.ok;
}
