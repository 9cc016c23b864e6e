import { InvalidArgumentError } from "commander";
import { MAX_POINTS } from "../../analysis";
import { quote } from "../../common";
import type { InputOptions } from "../../files";
import { declarationsOf, type FactoryDefinition, parameterNamed } from "../../model";
import { UsageError } from "../exit";
import { once, pairs, wholeNumber } from "../inputs";
import { decimal } from "../plan/flags";

export interface SweepFlags {
  vary?: Record<string, number[]>;
  varySpeed?: Record<string, number[]>;
  varyLoad?: number[];
  varyArg?: Record<string, string[]>;
  sensitivity?: boolean;
}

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

export function factorList(text: string): number[] {
  return text.split(",").map((item) => decimal(item.trim()));
}

export function loadList(text: string, previous: number[] | undefined): number[] {
  return factorList(once(text, previous?.join()));
}

/** Commander would quote the whole pair in its refusal, and the values may be sensitive. */
export function argumentLists(text: string, previous: Record<string, string[]> | undefined): Record<string, string[]> {
  try {
    return pairs("--vary-arg rounds=2,5", (list) => list.split(",").map((item) => item.trim()))(text, previous);
  } catch (error) {
    throw error instanceof InvalidArgumentError ? new UsageError(`--vary-arg: ${error.message}`) : error;
  }
}

/** One of the two flags would be silently ignored. */
export function refuseFixedAndVaried(factory: FactoryDefinition, fixed: InputOptions, varied: SweepFlags): void {
  const inBoth = (one: object = {}, other: object = {}, nameOf: (key: string) => string | undefined) => {
    const names = new Set(Object.keys(one).map((key) => nameOf(key) ?? key));
    return Object.keys(other).find((key) => names.has(nameOf(key) ?? key));
  };
  const { pools } = declarationsOf(factory);
  const pool = inBoth(fixed.capacities, varied.vary, (key) => pools.get(key)?.name);
  if (pool !== undefined) throw new UsageError(`--capacity and --vary both set the pool ${quote(pool)}. Keep one.`);
  const argument = inBoth(fixed.args, varied.varyArg, (key) => parameterNamed(factory, key)?.name);
  if (argument !== undefined) throw new UsageError(`--arg and --vary-arg both set ${quote(argument)}. Keep one.`);
}
