import { at } from "../../common";
import type { Model, Net } from "../../model";
import { LEAST_GAIN } from "./advice";
import { allowancesOf } from "./allowances";
import type { ContentionTally } from "./contention-tally";
import type { Plan, Progress } from "./plan";
import { modelWith, type Settings, type Subject } from "./runs-task";
import { samplesBySeed } from "./samples";
import { type Relief, relieved, type Saving, SavingTally, type Timing, timingOf } from "./savings";
import { quickeningsOf } from "./schedules";

/** What was found, by doubling it or doing without it, to save time. */
export interface SweepBottleneck {
  /** The pool. Null if it is a quota, a calendar, a schedule or, without those, the workstation's own speed. */
  readonly resource: string | null;
  /** With a pool, a quota or a calendar, where Work waits longest for it. */
  readonly workstation: string;
  /** The worker or model whose quota it is. It lists several if only lifting all of theirs saves much. */
  readonly quota?: string;
  /** The pool or workstation whose working hours it is, or several likewise. */
  readonly calendar?: string;
  /** The workstation, if it is its schedule that Work waits for. */
  readonly schedule?: string;
}

type ModelledSubject = Subject & { readonly model: Model };

/** A point whose runs are done. */
export interface Suspect {
  readonly settings: Settings;
  readonly net: Net;
  readonly pools: ContentionTally;
  /** Of its first `trialRuns` seeds. */
  readonly timings: readonly Timing[];
}

const MOST_POOLS_TRIED = 2;
const MOST_STATIONS_TRIED = 4;

/** On how many seeds a suspect is tried: enough to tell a saving from none, and a small part of the sweep. */
export function trialRuns(runs: number): number {
  return Math.min(runs, 30, Math.max(4, Math.ceil(runs / 100)));
}

type Measure = "savedShare" | "leadTimeShare";

/** In order of precedence. Total time goes before lead time, and a pool before a workstation, since capacity can be bought. */
const TESTS = [
  { kind: "wait", measure: "savedShare", least: LEAST_GAIN },
  { kind: "pool", measure: "savedShare", least: LEAST_GAIN },
  { kind: "workstation", measure: "savedShare", least: 2 * LEAST_GAIN },
  { kind: "wait", measure: "leadTimeShare", least: LEAST_GAIN },
  { kind: "pool", measure: "leadTimeShare", least: LEAST_GAIN },
  { kind: "workstation", measure: "leadTimeShare", least: LEAST_GAIN },
] as const;

/** A relief, and what it saved. */
export type Tried = Relief & Pick<Saving, Measure>;

function greatest(savings: readonly Tried[], { kind, measure, least }: (typeof TESTS)[number]): Tried | undefined {
  const size = (saving: Tried): number => saving[measure]?.mean ?? 0;
  const ranked = savings.filter((one) => size(one) > least).sort((a, b) => size(b) - size(a));
  if (kind !== "wait") return ranked.find((one) => one.kind === kind);
  // A quota, a calendar or a schedule must save more than all else. Several are named only if no one of them does most of it.
  const [first] = ranked;
  if (first?.kind === "schedule") return first;
  if (!first || !("owners" in first)) return undefined;
  return ranked.find((one) => "owners" in one && one.owners.length === 1 && 2 * size(one) > size(first)) ?? first;
}

export function bottleneckAmong(
  savings: readonly Tried[],
  { model, scenario }: ModelledSubject,
  { settings, net, pools }: Suspect,
): SweepBottleneck | null {
  const [found] = TESTS.flatMap((test) => greatest(savings, test) ?? []);
  if (!found) return null;
  if (found.kind === "workstation") return { resource: null, workstation: found.name };
  if (found.kind === "pool") return { resource: found.name, workstation: pools.longestWaitFor(found.name) };
  if (found.kind === "schedule") return { resource: null, workstation: found.name, schedule: found.name };
  const gatesAt = ({ stations }: Net, index: number): number =>
    at(stations, index).quotas.length + at(stations, index).calendars.length;
  const freed = modelWith(model, scenario, relieved(settings, net, found)).net;
  const workstation = pools.longestWaitAt((index) => gatesAt(freed, index) < gatesAt(net, index));
  return { resource: null, workstation, [found.kind]: found.name };
}

function likeliest(kind: "pool" | "workstation", { pools }: Suspect, { model, scenario }: ModelledSubject): Relief[] {
  if (kind === "workstation")
    return pools
      .busyStations()
      .slice(0, MOST_STATIONS_TRIED)
      .map((name) => ({ kind, name }));
  return [
    ...pools
      .queuedPools()
      .slice(0, MOST_POOLS_TRIED)
      .map((name) => ({ kind, name })),
    ...allowancesOf(scenario),
    ...quickeningsOf(model),
  ];
}

/** By suspect. A long queue or much working time may lie beside the path that decides, so each is put to the test. */
export async function findBottlenecks(
  subject: ModelledSubject,
  suspects: readonly Suspect[],
  plan: Plan,
  afterRun: Progress,
): Promise<(SweepBottleneck | null)[]> {
  const cases = suspects.map((suspect) => ({ suspect, savings: [] as Tried[] }));
  for (const kind of ["pool", "workstation"] as const) {
    const open = cases.filter(
      ({ suspect, savings }) =>
        (greatest(savings, TESTS[0]) || !greatest(savings, TESTS[1])) &&
        suspect.timings.every(({ status }) => status !== "limit"),
    );
    const trials = open.flatMap(({ suspect, savings }) =>
      likeliest(kind, suspect, subject).map((relief) => ({
        timings: suspect.timings,
        savings,
        relief,
        settings: relieved(suspect.settings, suspect.net, relief),
        tally: new SavingTally(relief),
      })),
    );
    const settings = trials.map((trial) => trial.settings);
    const runs = trialRuns(plan.runs);
    afterRun.expect(runs * settings.length);
    let seedIndex = 0;
    for await (const samples of samplesBySeed(subject, settings, { ...plan, runs }, afterRun)) {
      for (const [index, { timings, tally }] of trials.entries()) {
        tally.add(at(timings, seedIndex), timingOf(at(samples, index)));
      }
      seedIndex++;
    }
    for (const { savings, relief, tally } of trials) savings.push({ ...tally.read(), ...relief });
  }
  return cases.map(({ suspect, savings }) => bottleneckAmong(savings, subject, suspect));
}
