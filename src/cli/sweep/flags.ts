import { InvalidArgumentError } from "commander";
import { MAX_POINTS } from "../../analysis";
import { FactoryEmulatorConfigurationError, quote } from "../../common";
import { declarationsOf, type FactoryDefinition, FactoryEmulatorDurationError } from "../../model";
import { UsageError } from "../exit";
import { once, wholeNumber } from "../inputs";
import { safeText } from "../terminal/safe-text";
import { durationUsageError } from "../watched-run";

/** `1,2,4`, in which an item may be a range such as `1..8`. */
export function capacityList(text: string): number[] {
  const capacities: number[] = [];
  for (const item of text.split(",")) {
    const [first = "", last = first, ...rest] = item.trim().split("..");
    const [from, to] = [wholeNumber(first, 0), wholeNumber(last, 0)];
    if (rest.length > 0 || to < from)
      throw new InvalidArgumentError(`${quote(item)} is not a rising range, as 1..8 is.`);
    if (capacities.length + to - from >= MAX_POINTS) {
      throw new InvalidArgumentError(
        `That is over the limit of ${MAX_POINTS} capacities. Try a few first, as in 1,2,4,8.`,
      );
    }
    for (let capacity = from; capacity <= to; capacity++) capacities.push(capacity);
  }
  return capacities;
}

/** A parser for a flag that takes one whole number, from 1 to `most`. */
export function countUpTo(most: number) {
  return (text: string, previous: number | undefined): number => {
    const count = wholeNumber(once(text, previous?.toString()), 1);
    if (count > most) throw new InvalidArgumentError(`The limit is ${most}.`);
    return count;
  };
}

/** One of the two flags would be silently ignored. */
export function refuseFixedAndVaried(factory: FactoryDefinition, fixed: object, varied: object): void {
  const { pools } = declarationsOf(factory);
  const fixedPools = new Set(Object.keys(fixed).map((key) => pools.get(key)));
  const both = Object.keys(varied).find((key) => fixedPools.has(pools.get(key)));
  if (both !== undefined) throw new UsageError(`--capacity and --vary both set the pool ${quote(both)}. Keep one.`);
}

/** `sweep` names its options, and here the user knows them as flags. */
export function inTermsOfFlags(error: unknown): unknown {
  if (error instanceof FactoryEmulatorDurationError) return durationUsageError(error);
  if (!(error instanceof FactoryEmulatorConfigurationError)) return error;
  if (error.diagnostics.some(({ code }) => code !== "invalid_sweep")) return error;
  const lines = error.diagnostics.map(({ path, message }) => safeText(`--${path.join(" ")}: ${message}`));
  return new UsageError(lines.join("\nerror: "));
}
