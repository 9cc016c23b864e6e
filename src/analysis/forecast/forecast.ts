import { roundedCost } from "../../../operators";
import { at, FactoryEmulatorConfigurationError, known, spanText } from "../../common";
import { type FactoryRecording, readRecording, recordingUntil, spanOfRecording } from "../../events";
import { type Limits, openRun } from "../../kernel";
import { type FactoryInput, parseFactory, type Scenario, type Submission } from "../../model";
import { factoryFor, readInputs } from "../../run";
import { sum } from "../fit/durations";
import type { Assumption } from "../summary/assumptions";
import { Caveats, type SweepNote } from "../sweep/caveats";
import { type Estimate, shareOfRuns } from "../sweep/estimate";
import { hasDraws, type PlanOptions, progressOf, readPlan } from "../sweep/plan";
import { type Point, PointTally } from "../sweep/point-tally";
import { rowOf } from "../sweep/run-row";
import { samplesInOrder, seedAt } from "../sweep/samples";
import { type Tail, TailTally } from "../sweep/tail";
import { fitAssumptions, outlasted } from "./assumptions";
import type { ForecastSample, ForecastTask, Outset } from "./forecast-task";
import { readOutset } from "./outset";

export interface ForecastOptions extends PlanOptions {
  /** Default: the recording's, as it was at the cut. */
  factory?: FactoryInput | undefined;
  /** Its rules and settings override the fit. Its times count from the recording's start, which has its first Work. */
  scenario?: Scenario | undefined;
  /** More Work, which is sent in at the cut. */
  work?: readonly Submission[] | undefined;
  /** The cut, from the recording's first event. What came later is not read. Default: the time of its last. */
  atMs?: number | undefined;
  limits?: Limits | undefined;
}

export interface WorkForecast {
  readonly workId: string;
  readonly name: string;
  /** Where it waits, or was taken from, at the cut. */
  readonly workType: string;
  readonly state: string;
  /** When it finishes, well or not, or leaves the board. */
  readonly finishMs: Tail;
  readonly failedShare: Estimate;
}

/** What `factory-emulator forecast --json` prints. Times count from `startAt`, and costs include what is `spent`. */
export interface ForecastResult {
  readonly startAt: string;
  readonly atMs: number;
  /** Null if it used tokens that have no price. */
  readonly spent: number | null;
  readonly point: Point;
  /** All that is unfinished at the cut. */
  readonly work: readonly WorkForecast[];
  readonly notes: readonly SweepNote[];
  readonly assumptions: readonly Assumption[];
}

/** Each Work's tail is of the first runs only, so that memory does not grow with both. */
const MOST_FINISH_TIMES = 2_000_000;
const RUNS_PER_WORK = { least: 100, most: 2_000 };

/** As in a fit, a response without a cost counts as 0 only where others of its workstation have one. */
function spentBefore({ past, otherCost }: Outset): number | null {
  const ends = past.flatMap(({ changes }) => changes.filter((change) => change.type === "ended"));
  const priced = new Set(ends.flatMap(({ usage, dispatch }) => (usage.cost === undefined ? [] : dispatch.station)));
  if (ends.some(({ usage, dispatch }) => usage.tokens && !priced.has(dispatch.station))) return null;
  return roundedCost(sum(ends.map(({ usage }) => usage.cost ?? 0)) + otherCost);
}

/**
 * Fits a recording so far, and runs on from its board under many seeds. The result is the same for any runner.
 * @throws FactoryEmulatorConfigurationError for bad input, and FactoryRecordingError for what is no recording.
 */
export async function forecast(given: FactoryRecording, options: ForecastOptions = {}): Promise<ForecastResult> {
  const whole = readRecording(given);
  const { lengthMs, isWhole } = spanOfRecording(whole);
  const { atMs: askedMs = lengthMs, limits } = options;
  const atMs = isWhole && askedMs > lengthMs ? lengthMs : askedMs;
  const recording = recordingUntil(whole, Math.max(0, atMs));
  const factory = parseFactory(factoryFor(recording, options.factory));
  const reading = readOutset(recording, { ...options, factory, atMs }, options.factory !== undefined);
  const { outset, model } = reading;
  readInputs({ factory, scenario: outset.scenario, limits });
  const { untilMs = Infinity } = model.script;
  if (untilMs < atMs) {
    const message = `Must not be before the cut, which is at ${spanText(atMs)}: it counts from the recording's start, and is ${spanText(untilMs)}.`;
    throw new FactoryEmulatorConfigurationError([{ code: "until_before_cut", path: ["scenario", "until"], message }]);
  }
  const isInDoubt = outset.stations.some(({ doubt }) => doubt.duration + doubt.usage > 0);
  const isOver = openRun(model, { from: outset.from, keepsRows: false }).nextStepMs === Infinity;
  const isDrawn = !isOver && (hasDraws(outset.scenario) || isInDoubt || outlasted(reading).length > 0);
  const plan = readPlan(options, { hasDraws: isDrawn, untilMs: model.script.untilMs });

  const tally = new PointTally(model.net, plan);
  const caveats = new Caveats(model, plan);
  const tokens = new Map(outset.from.works.map((token) => [token.work.slot, token]));
  const works = outset.slots.map((slot) => ({
    token: known(tokens.get(slot)),
    finishMs: new TailTally(),
    failures: 0,
  }));
  const timedRuns = Math.max(RUNS_PER_WORK.least, Math.min(RUNS_PER_WORK.most, MOST_FINISH_TIMES / works.length));
  const taskOf = (first: number, length: number): ForecastTask => {
    const seeds = Array.from({ length }, (_, offset) => seedAt(outset.scenario, first + offset));
    return { ...outset, kind: "forecast", warmUpMs: plan.warmUpMs, seeds };
  };
  const afterRun = progressOf(plan, plan.runs);
  let runs = 0;
  const spent = spentBefore(outset);
  for await (const future of samplesInOrder<ForecastSample>(plan.runs, taskOf, plan)) {
    const sample = spent === null ? { ...future, isPriced: false } : future;
    tally.add(sample);
    caveats.add(sample);
    for (const [position, work] of works.entries()) {
      if (runs < timedRuns) work.finishMs.add(sample.finishMs[position] ?? Infinity);
      work.failures += sample.hasFailed[position] ?? 0;
    }
    runs++;
    afterRun();
    if (plan.onRun) await plan.onRun(rowOf(sample, plan));
  }

  const assumed = [...fitAssumptions(reading), ...caveats.assumptions()];
  return {
    startAt: new Date(model.script.startEpochMs).toISOString(),
    atMs,
    spent,
    point: tally.read(),
    work: works.map(({ token: { work, place }, finishMs, failures }) => ({
      workId: work.workId,
      name: work.name,
      workType: at(model.net.places, place).workType.name,
      state: at(model.net.places, place).state,
      finishMs: finishMs.read(),
      failedShare: shareOfRuns(failures, runs, isDrawn),
    })),
    notes: caveats.notes(tally.varies).filter(({ code }) => code !== "no-draws" && code !== "runs-alike"),
    assumptions: assumed.filter(({ code }) => (isOver ? code === "no-more-work" : code !== "never-fired")),
  };
}
