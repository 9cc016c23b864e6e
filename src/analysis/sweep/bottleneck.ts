import { at } from "../../common";
import type { Net } from "../../model";
import { LEAST_GAIN } from "./advice";
import type { ContentionTally } from "./contention-tally";
import type { Plan } from "./plan";
import type { Settings, Subject } from "./runs-task";
import { samplesBySeed } from "./samples";
import { type Doubling, doubled, ranked, type Saving, SavingTally, type Timing, timingOf } from "./savings";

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
  return Math.min(runs, 30, Math.max(4, Math.ceil(runs / 25)));
}

/** A pool goes before a workstation, since capacity can be bought, and total time before lead time. */
export function bottleneckAmong(savings: readonly Saving[], pools: ContentionTally): SweepBottleneck | null {
  for (const kind of ["pool", "workstation"]) {
    const ofKind = ranked(savings.filter((saving) => saving.kind === kind));
    const found =
      ofKind.find(({ savedShare }) => savedShare && savedShare.mean > LEAST_GAIN) ??
      ofKind.find(({ leadTimeShare }) => leadTimeShare && leadTimeShare.mean > LEAST_GAIN);
    if (found?.kind === "pool") return { resource: found.name, workstation: pools.longestWaitFor(found.name) };
    if (found) return { resource: null, workstation: found.name };
  }
  return null;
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
): Promise<(SweepBottleneck | null)[]> {
  const found = new Map<Suspect, SweepBottleneck | null>();
  for (const kind of ["pool", "workstation"] as const) {
    const open = suspects.filter((one) => !found.get(one) && one.timings.every(({ status }) => status !== "limit"));
    const trials = open.flatMap((suspect) =>
      likeliest(kind, suspect).map((name) => ({
        suspect,
        settings: doubled(suspect.settings, suspect.net, { kind, name }),
        tally: new SavingTally({ kind, name }),
      })),
    );
    const settings = trials.map((trial) => trial.settings);
    let seedIndex = 0;
    for await (const samples of samplesBySeed(subject, settings, { ...plan, runs: trialRuns(plan.runs) })) {
      for (const [index, { suspect, tally }] of trials.entries()) {
        tally.add(at(suspect.timings, seedIndex), timingOf(at(samples, index)));
      }
      seedIndex++;
    }
    for (const suspect of open) {
      const savings = trials.filter((trial) => trial.suspect === suspect).map(({ tally }) => tally.read());
      found.set(suspect, bottleneckAmong(savings, suspect.pools));
    }
  }
  return suspects.map((suspect) => found.get(suspect) ?? null);
}
