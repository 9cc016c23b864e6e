import { at, FactoryEmulatorConfigurationError, known, underPath } from "../../common";
import type { Typed } from "../../model";
import type { Assumption } from "../summary/assumptions";
import { Caveats, type SweepNote } from "../sweep/caveats";
import { readSubject, type SubjectOptions } from "../sweep/design";
import { hasDraws, type PlanOptions, progressOf, readPlan } from "../sweep/plan";
import { type Point, PointTally } from "../sweep/point-tally";
import { rowOf } from "../sweep/run-row";
import { samplesBySeed } from "../sweep/samples";
import { type Difference, DifferenceTally } from "./difference";

export interface CompareOptions extends SubjectOptions, PlanOptions {
  /** What to set against `factory` and `scenario`. What it leaves out is theirs, and so is the seed. */
  other: Partial<Pick<SubjectOptions, "factory" | "scenario">>;
}

const SIDES = ["base", "other"] as const;
type Sided<Value> = Value & { readonly side: (typeof SIDES)[number] };

/** What `factory-emulator compare --json` prints. */
export interface CompareResult {
  readonly base: Point;
  readonly other: Point;
  readonly difference: Difference;
  readonly notes: readonly Sided<SweepNote>[];
  readonly assumptions: readonly Sided<Assumption>[];
}

function readOther(options: CompareOptions, seed: string | number | undefined): ReturnType<typeof readSubject> {
  const { other, limits } = options;
  if (other?.factory === undefined && other?.scenario === undefined) {
    const message = "Must have a factory, a scenario, or both, to compare with.";
    throw new FactoryEmulatorConfigurationError([{ code: "invalid_sweep", path: ["other"], message }]);
  }
  try {
    const { factory = options.factory, scenario = options.scenario } = other;
    const read = readSubject({ factory, scenario, limits });
    const { seed: _, ...unseeded } = read.scenario;
    return { ...read, scenario: seed === undefined ? unseeded : { ...unseeded, seed } };
  } catch (error) {
    if (!(error instanceof FactoryEmulatorConfigurationError)) throw error;
    throw new FactoryEmulatorConfigurationError(underPath(["other"], error.diagnostics));
  }
}

/**
 * Runs two Factories, or two scenarios, on the same seeds. The luck that a pair of runs shares drops out of their
 * difference. The result is the same for any runner.
 * @throws FactoryEmulatorConfigurationError for bad input, before any run.
 */
export function compare<Factory extends object, const Given>(
  options: Typed<CompareOptions, Factory, Given>,
): Promise<CompareResult>;
export async function compare(options: CompareOptions): Promise<CompareResult> {
  const base = readSubject(options);
  const subjects = [base, readOther(options, base.scenario.seed)];
  const plan = readPlan(options, {
    hasDraws: subjects.some(({ scenario }) => hasDraws(scenario)),
    runsPerSeed: subjects.length,
    untilMs: Math.min(...subjects.map(({ model }) => model.script.untilMs ?? Infinity)),
  });
  const afterRun = progressOf(plan, subjects.length * plan.runs);
  const sides = subjects.map((subject, index) => {
    const own = { ...plan, hasDraws: hasDraws(subject.scenario) };
    return {
      side: at(SIDES, index),
      seeds: samplesBySeed(subject, [{ capacities: {} }], plan, afterRun),
      tally: new PointTally(subject.model.net, own),
      caveats: new Caveats(subject.model, own),
    };
  });
  const difference = new DifferenceTally(plan);

  for (let run = 0; run < plan.runs; run++) {
    const pair = [];
    for (const [index, { side, seeds, tally, caveats }] of sides.entries()) {
      const sample = at(known((await seeds.next()).value ?? undefined), 0);
      tally.add(sample);
      caveats.add(sample);
      pair.push(sample);
      if (plan.onRun) await plan.onRun({ side, ...rowOf(sample, plan, index) });
    }
    difference.add(at(pair, 0), at(pair, 1));
  }

  return {
    base: at(sides, 0).tally.read(),
    other: at(sides, 1).tally.read(),
    difference: difference.read(),
    notes: sides.flatMap(({ side, tally, caveats }) => caveats.notes(tally.varies).map((note) => ({ side, ...note }))),
    assumptions: sides.flatMap(({ side, caveats }) => caveats.assumptions().map((one) => ({ side, ...one }))),
  };
}
