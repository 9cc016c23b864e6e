import { at } from "../../common";
import { canDispatch } from "../../kernel";
import type { Net, Typed } from "../../model";
import type { Assumption } from "../summary/assumptions";
import { AdviceTally, type SweepAdvice } from "./advice";
import { allowancesOf } from "./allowances";
import { bottleneckAmong, findBottlenecks, type SweepBottleneck, trialRuns } from "./bottleneck";
import { Caveats, type SweepNote } from "./caveats";
import { type AxisOptions, designSweep, readSubject, type SubjectOptions } from "./design";
import { hasDraws, type PlanOptions, progressOf, Refusals, readPlan } from "./plan";
import { type Point, PointTally } from "./point-tally";
import { rowOf } from "./run-row";
import type { Settings } from "./runs-task";
import { samplesBySeed } from "./samples";
import { type Relief, ranked, relieved, type Saving, SavingTally, type Timing, timingOf } from "./savings";
import { quickeningsOf } from "./schedules";

export interface SweepOptions extends SubjectOptions, AxisOptions, PlanOptions {
  /** Also runs the first point with each workstation twice as fast, each pool twice as large, each schedule twice as often, and each quota or calendar lifted. */
  sensitivity?: boolean | undefined;
}

/** One combination of settings. */
export interface SweepPoint extends Settings, Point {
  readonly bottleneck: SweepBottleneck | null;
}

/** What `factory-emulator sweep --json` prints. */
export interface SweepResult {
  readonly points: readonly SweepPoint[];
  /** For each pool with two or more capacities, unless a run with the largest got stuck or met a limit. */
  readonly advice: readonly SweepAdvice[];
  /** Only if asked for. The largest saving is first. */
  readonly sensitivity?: readonly Saving[];
  readonly notes: readonly SweepNote[];
  readonly assumptions: readonly Assumption[];
}

function doublingsOf({ stations, pools }: Net): Relief[] {
  const timed = stations.filter((station) => station.kind !== "logical" && canDispatch(station));
  return [
    ...timed.map(({ name }) => ({ kind: "workstation" as const, name })),
    ...pools.map(({ name }) => ({ kind: "pool" as const, name })),
  ];
}

/**
 * Runs a scenario under many seeds at each combination of settings, with the same seeds at every one. The result is the
 * same for any runner, and memory grows by two numbers a run.
 * @throws FactoryEmulatorConfigurationError for bad input, before any run.
 */
export function sweep<Factory extends object, const Given>(
  options: Typed<SweepOptions, Factory, Given>,
): Promise<SweepResult>;
export async function sweep(options: SweepOptions): Promise<SweepResult> {
  const subject = readSubject(options);
  const design = designSweep(subject, options, new Refusals());
  const firstNet = at(design.models, 0).net;
  const reliefs = options.sensitivity
    ? [...doublingsOf(firstNet), ...quickeningsOf(subject.model), ...allowancesOf(subject.scenario)]
    : [];
  const allSettings = [...design.points, ...reliefs.map((one) => relieved(at(design.points, 0), firstNet, one))];
  const plan = readPlan(options, {
    hasDraws: hasDraws(subject.scenario),
    runsPerSeed: allSettings.length,
    untilMs: subject.model.script.untilMs,
  });
  const tallied = design.points.map((settings, index) => {
    const { net } = at(design.models, index);
    const tally = new PointTally(net, plan);
    return { settings, net, tally, pools: tally.pools, timings: [] as Timing[] };
  });
  const first = at(tallied, 0);
  const advisers = AdviceTally.allOf(design);
  const savers = reliefs.map((relief) => new SavingTally(relief));
  const caveats = new Caveats(subject.model, plan);

  const afterRun = progressOf(plan, allSettings.length * plan.runs);
  for await (const samples of samplesBySeed(subject, allSettings, plan, afterRun)) {
    for (const [index, { settings, tally, timings }] of tallied.entries()) {
      const sample = at(samples, index);
      tally.add(sample);
      caveats.add(sample);
      if (timings.length < trialRuns(plan.runs)) timings.push(timingOf(sample));
      if (plan.onRun) await plan.onRun({ ...settings, ...rowOf(sample, plan, index) });
    }
    for (const adviser of advisers) adviser.add(samples);
    for (const [index, saver] of savers.entries()) {
      saver.add(timingOf(at(samples, 0)), timingOf(at(samples, tallied.length + index)));
    }
  }

  const savings = savers.map((saver) => saver.read());
  const sensitivity = options.sensitivity ? ranked(savings) : undefined;
  const tried = ranked(reliefs.map((relief, index) => ({ ...at(savings, index), ...relief })));
  const measured = sensitivity ? [bottleneckAmong(tried, subject, first)] : [];
  const bottlenecks = [
    ...measured,
    ...(await findBottlenecks(subject, tallied.slice(measured.length), plan, afterRun)),
  ];
  const points = tallied.map(({ settings, tally }, index) => ({
    ...settings,
    ...tally.read(),
    bottleneck: bottlenecks[index] ?? null,
  }));
  const advice = advisers.flatMap((adviser) => {
    const { runs, averagedRuns, bottleneck } = at(points, adviser.largestIndex);
    if (averagedRuns < runs) return [];
    return adviser.read(at(tallied, adviser.largestIndex).pools, bottleneck, runs > 1 || !plan.hasDraws);
  });
  const varies = tallied.some(({ tally }) => tally.varies);
  const variedPools = design.pools.map(({ name }) => name);
  return {
    points,
    advice,
    ...(sensitivity && { sensitivity }),
    notes: caveats.notes(varies, variedPools, Object.keys(first.settings.args ?? {})),
    assumptions: caveats.assumptions(),
  };
}
