import { at } from "../../common";
import type { Net } from "../../model";
import { LEAST_GAIN } from "./advice";
import type { ContentionTally } from "./contention-tally";
import type { Plan, Progress } from "./plan";
import type { Settings, Subject } from "./runs-task";
import { samplesBySeed } from "./samples";
import { type Doubling, doubled, type Saving, SavingTally, type Timing, timingOf } from "./savings";

/** What was found, by doubling it, to save time. */
export interface SweepBottleneck {
  /** The pool. Null if it is the workstation's own speed. */
  readonly resource: string | null;
  /** With a pool, where Work waits longest for it. */
  readonly workstation: string;
}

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

/** In order of precedence. Total time goes before lead time, and a pool first, since capacity can be bought. */
const TESTS = [
  { kind: "pool", measure: "savedShare", least: LEAST_GAIN },
  { kind: "workstation", measure: "savedShare", least: 2 * LEAST_GAIN },
  { kind: "pool", measure: "leadTimeShare", least: LEAST_GAIN },
  { kind: "workstation", measure: "leadTimeShare", least: LEAST_GAIN },
] as const;

function greatest(savings: readonly Saving[], { kind, measure, least }: (typeof TESTS)[number]): Saving | undefined {
  const size = (saving: Saving): number => saving[measure]?.mean ?? 0;
  return savings.filter((one) => one.kind === kind && size(one) > least).sort((a, b) => size(b) - size(a))[0];
}

export function bottleneckAmong(savings: readonly Saving[], pools: ContentionTally): SweepBottleneck | null {
  const [found] = TESTS.flatMap((test) => greatest(savings, test) ?? []);
  if (found?.kind === "pool") return { resource: found.name, workstation: pools.longestWaitFor(found.name) };
  return found ? { resource: null, workstation: found.name } : null;
}

function likeliest(kind: Doubling["kind"], { pools }: Suspect): string[] {
  return kind === "pool"
    ? pools.queuedPools().slice(0, MOST_POOLS_TRIED)
    : pools.busyStations().slice(0, MOST_STATIONS_TRIED);
}

/** By suspect. A long queue or much working time may lie beside the path that decides, so each is put to the test. */
export async function findBottlenecks(
  subject: Subject,
  suspects: readonly Suspect[],
  plan: Plan,
  afterRun: Progress,
): Promise<(SweepBottleneck | null)[]> {
  const cases = suspects.map((suspect) => ({ suspect, savings: [] as Saving[] }));
  for (const kind of ["pool", "workstation"] as const) {
    const open = cases.filter(
      ({ suspect, savings }) =>
        !greatest(savings, TESTS[0]) && suspect.timings.every(({ status }) => status !== "limit"),
    );
    const trials = open.flatMap(({ suspect, savings }) =>
      likeliest(kind, suspect).map((name) => ({
        timings: suspect.timings,
        savings,
        settings: doubled(suspect.settings, suspect.net, { kind, name }),
        tally: new SavingTally({ kind, name }),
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
    for (const { savings, tally } of trials) savings.push(tally.read());
  }
  return cases.map(({ suspect, savings }) => bottleneckAmong(savings, suspect.pools));
}
