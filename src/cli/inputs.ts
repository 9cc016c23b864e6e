import { type Command, InvalidArgumentError } from "commander";
import type { Assumption } from "../analysis";
import { parseSpan, quote, suggestion } from "../common";
import { type InputOptions, type LoadedInputs, limitsWithinHeap, loadInputs } from "../files";
import { LIMIT_OPTIONS, type Limits } from "../kernel";
import { defaultWork } from "../model";
import { UsageError } from "./exit";
import { addFactoryArgument, printWarnings } from "./factory-argument";

const LIMIT_NAMES = [...LIMIT_OPTIONS.values()].sort();

interface InputFlags extends Pick<InputOptions, "scenario" | "work" | "until" | "seed" | "mockWorkers"> {
  arg?: Record<string, string>;
  capacity?: Record<string, number>;
  limit?: Limits;
}

/** For a flag that takes one value. Commander alone would keep the last and silently drop the others. */
export function once(value: string, previous: string | undefined): string {
  if (previous !== undefined) throw new InvalidArgumentError(`It was already given as ${quote(previous)}.`);
  return value;
}

export function wholeNumber(text: string, least: number): number {
  const number = /^\d+(e\d+)?$/.test(text) ? Number(text) : Number.NaN;
  if (Number.isSafeInteger(number) && number >= least) return number;
  throw new InvalidArgumentError(`${quote(text)} is not a whole number of at least ${least}.`);
}

/** A parser for a repeatable `NAME=VALUE` flag. */
export function pairs<Value>(example: string, read: (value: string, name: string) => Value) {
  return (text: string, previous: Record<string, Value> = {}): Record<string, Value> => {
    const split = text.indexOf("=");
    if (split < 1) throw new InvalidArgumentError(`Write it as in ${example}.`);
    const name = text.slice(0, split);
    if (Object.hasOwn(previous, name)) throw new InvalidArgumentError(`${quote(name)} was already given.`);
    return { ...previous, [name]: read(text.slice(split + 1), name) };
  };
}

/** Commander would quote the whole pair in its refusal, and the value may be sensitive. */
function argumentPair(text: string, previous: Record<string, string> | undefined): Record<string, string> {
  try {
    return pairs("--arg every=30m", String)(text, previous);
  } catch (error) {
    throw error instanceof InvalidArgumentError ? new UsageError(`--arg: ${error.message}`) : error;
  }
}

function limitValue(value: string, name: string): number {
  if (!LIMIT_NAMES.includes(name)) {
    throw new InvalidArgumentError(`There is no limit ${quote(name)}.${suggestion(name, LIMIT_NAMES)}`);
  }
  return (name.endsWith("Ms") && parseSpan(value)) || wholeNumber(value, 1);
}

export function addLimitOption(command: Command): Command {
  return command.option(
    "--limit <name=n>",
    `change a limit on the run; repeatable. One of ${LIMIT_NAMES.join(", ")}`,
    pairs("--limit maxEvents=100000000", limitValue),
  );
}

/** The Factory, and the flags that say what to run it under. */
export function addInputs(command: Command): Command {
  return addInputFlags(addFactoryArgument(command));
}

export function addInputFlags(command: Command): Command {
  const append = (file: string, files: string[] = []): string[] => [...files, file];
  command
    .optionsGroup("Inputs:")
    .option("--scenario <file>", "outcomes, durations and arrivals, as JSON or YAML; `init` prints one", once)
    .option("--work <file>", "a batch of Work to submit at the start; repeatable", append)
    .option("--until <span>", "turn schedules on and end at this virtual time, such as 8h or 7d", once)
    .option("--seed <text>", "the seed of the scenario's random draws", once)
    .option("--arg <name=value>", "an invocation argument; repeatable", argumentPair)
    .option(
      "--capacity <pool=n>",
      "a pool's capacity, in place of the Factory's; repeatable",
      pairs("--capacity agents=4", (value) => wholeNumber(value, 0)),
    )
    .option("--mock-workers <file>", "a hosted mock-workers file, to take outcomes from", once);
  return addLimitOption(command).optionsGroup("Options:");
}

/** What `addInputs` parsed. */
export function inputOptions(command: Command): InputOptions & { limits: Limits | undefined } {
  const { scenario, work, until, seed, arg, capacity, mockWorkers, limit } = command.opts<InputFlags>();
  const [factory] = command.processedArgs;
  const limits = limitsWithinHeap(limit);
  return { factory, scenario, work, until, seed, args: arg, capacities: capacity, mockWorkers, limits };
}

/** Reads and checks the inputs, and prints their warnings. */
export async function readInputs(options: InputOptions): Promise<LoadedInputs> {
  const inputs = await loadInputs(options);
  printWarnings(inputs.warnings);
  return inputs;
}

/** What was assumed about the Work that a run starts with. */
export function workAssumptions({ factory, workSource }: LoadedInputs): Assumption[] {
  if (workSource === "given") return [];
  const mend = "Pass `--work FILE`, or give a scenario `initialSubmissions` or `arrivals`.";
  if (workSource === "seeds") {
    return [{ code: "seed-work", message: "No Work was given, so the run took the seeds in inputs/.", mend }];
  }
  const work = workSource === "made-up" ? defaultWork(factory) : undefined;
  if (!work) return [{ code: "no-work", message: "No Work was given, and no work type has an INITIAL state.", mend }];
  const message = `No Work was given, so the run made up one of type ${work.workType}, named ${work.name}.`;
  return [{ code: "made-up-work", message, mend }];
}
