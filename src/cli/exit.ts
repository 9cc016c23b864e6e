import { constants } from "node:os";
import { FactoryEmulatorConfigurationError } from "../common";
import { InputError, OutputError } from "../files";
import { safeLines, safeText } from "./terminal/safe-text";
import { isClosedPipe, printNotice } from "./terminal/streams";

export const EXIT = { ok: 0, problem: 1, badInput: 2, ourFault: 70 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A request that cannot be met as it stands. The message says what to do. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const EXPECTED_ERRORS = [InputError, OutputError, UsageError, FactoryEmulatorConfigurationError];

/** Runs a command to its exit code. Whatever it throws becomes a message, never a stack trace. */
export async function exitCodeOf(command: () => Promise<ExitCode>): Promise<ExitCode> {
  try {
    return await command();
  } catch (error) {
    // The reader has what it wanted, as with `| head`.
    if (isClosedPipe(error)) return EXIT.ok;
    const message = error instanceof Error ? error.message : String(error);
    if (EXPECTED_ERRORS.some((type) => error instanceof type)) {
      printNotice(`error: ${safeLines(message).replaceAll("\n", error instanceof InputError ? "\nerror: " : "\n")}`);
      return EXIT.badInput;
    }
    printNotice(
      `internal error: ${safeText(message)}\nThe fault is the emulator's. Please report it, with the inputs.`,
    );
    return EXIT.ourFault;
  }
}

/**
 * Until `task` settles, Ctrl-C and its kin call `cleanUp` and end the process with the shell's code for that signal.
 * Signals wait for the event loop, so `task` must yield now and then: see `Pacer`.
 */
export async function interruptibly<T>(task: () => Promise<T>, cleanUp: () => void): Promise<T> {
  const stop = (signal: NodeJS.Signals): void => {
    cleanUp();
    printNotice("Interrupted.");
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    return await task();
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}
