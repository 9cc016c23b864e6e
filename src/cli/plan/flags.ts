import { type Command, InvalidArgumentError } from "commander";
import { DEFAULT_RUNS, MAX_TOTAL_RUNS } from "../../analysis";
import { countText, FactoryEmulatorConfigurationError, parseSpan, quote } from "../../common";
import { FactoryEmulatorDurationError } from "../../model";
import { MAX_JOBS } from "../../threads";
import { UsageError } from "../exit";
import { once, wholeNumber } from "../inputs";
import { safeText } from "../terminal/safe-text";
import { durationUsageError } from "../watched-run";

/** What `addPlanFlags` parses. Spans are milliseconds. */
export interface PlanFlags {
  runs?: number;
  jobs?: number;
  deadline?: number;
  budget?: number;
  warmUp?: number;
  json?: boolean;
  csv?: string;
  runsCsv?: string;
  report?: string;
}

/** A parser for a flag that takes one number. */
function single(read: (text: string) => number) {
  return (text: string, previous: number | undefined): number => read(once(text, previous?.toString()));
}

function countUpTo(most: number) {
  return single((text) => {
    const count = wholeNumber(text, 1);
    if (count > most) throw new InvalidArgumentError(`The limit is ${most}.`);
    return count;
  });
}

/** A bare number is refused: `--deadline 5` hardly means five milliseconds. */
export const spanFlag = single((text) => {
  const ms = text === "0" ? 0 : parseSpan(text);
  if (ms === undefined) throw new InvalidArgumentError(`${quote(text)} is not a span, such as 90m, 8h or 5d.`);
  return ms;
});

export function decimal(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)(e\d+)?$/.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError(`${quote(text)} is not a plain number, such as 200 or 1.5.`);
}

/** The flags of every command that makes many runs. */
export function addPlanFlags(command: Command): Command {
  return command
    .option(
      "--runs <n>",
      `how many seeds, up to ${countText(MAX_TOTAL_RUNS)} runs in all (default: ${DEFAULT_RUNS}, or 1 if nothing is drawn)`,
      countUpTo(MAX_TOTAL_RUNS),
    )
    .option("--jobs <n>", `threads, up to ${MAX_JOBS} (default: one for each processor)`, countUpTo(MAX_JOBS))
    .option("--deadline <span>", "give the chance of having finished this long after the start", spanFlag)
    .option("--budget <cost>", "give the chance of getting to the end for no more than this", single(decimal))
    .option("--warm-up <span>", "leave the start out of lead times, the failed share and utilization", spanFlag)
    .option("--json", "print the result as JSON")
    .option("--csv <file>", "write the figures as a table; with -, to standard output", once)
    .option("--runs-csv <file>", "write a row for each run; with -, to standard output", once)
    .option("--report <file>", "write one self-contained HTML page, with charts", once);
}

/** An analysis names its options, and here the user knows them as flags. */
export function inTermsOfFlags(error: unknown): unknown {
  if (error instanceof FactoryEmulatorDurationError) return durationUsageError(error);
  if (!(error instanceof FactoryEmulatorConfigurationError)) return error;
  if (error.diagnostics.some(({ code }) => code !== "invalid_sweep")) return error;
  const lines = error.diagnostics.map(({ path: [option, ...rest], message }) => {
    const flag = String(option).replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    return safeText(`--${[flag, ...rest].join(" ")}: ${message}`);
  });
  return new UsageError(lines.join("\nerror: "));
}
