import type { Command } from "commander";
import { describeProblem, loadFactory, type Problem } from "../files";
import type { FactoryDefinition } from "../model";
import { safeText } from "./terminal/safe-text";
import { printNotice } from "./terminal/streams";

const MOST_WARNINGS = 20;

export function addFactoryArgument(command: Command): Command {
  return command.argument("<factory>", "the Factory's folder, its JSON or YAML file, or a recording of it");
}

export function printWarnings(warnings: readonly Problem[]): void {
  for (const warning of warnings.slice(0, MOST_WARNINGS)) printNotice(`warning: ${safeText(describeProblem(warning))}`);
  if (warnings.length > MOST_WARNINGS) printNotice(`warning: and ${warnings.length - MOST_WARNINGS} more`);
}

/** For a command that takes a Factory and no other input. */
export async function readFactoryArgument(command: Command): Promise<FactoryDefinition> {
  const warnings: Problem[] = [];
  try {
    return await loadFactory(command.processedArgs[0], { onWarning: (warning) => warnings.push(warning) });
  } finally {
    printWarnings(warnings);
  }
}
