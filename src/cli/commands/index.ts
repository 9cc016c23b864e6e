import type { Command } from "commander";
import type { ExitCode } from "../exit";

interface CommandModule {
  /** Adds the description, arguments, options and examples. */
  define(command: Command): void;
  /** Runs once the command line is parsed. Throw `InputError` or `UsageError` for bad input. */
  execute(command: Command): Promise<ExitCode>;
}

/** Only the command that was asked for is loaded, so one command's dependencies never slow another's start. */
export const COMMANDS = new Map<string, () => Promise<CommandModule>>([
  ["run", () => import("./run")],
  ["check", () => import("./check")],
  ["test", () => import("./test")],
  ["sweep", () => import("./sweep")],
  ["compare", () => import("./compare")],
  ["serve", () => import("./serve")],
  ["fit", () => import("./fit")],
  ["forecast", () => import("./forecast")],
  ["verify", () => import("./verify")],
  ["init", () => import("./init")],
  ["flatten", () => import("./flatten")],
  ["view", () => import("./view")],
]);
