import { at } from "../../common";
import { type RunState, sourceKey } from "../../kernel";
import type { Model } from "../../model";
import type { ObservedSubmission } from "../fit/observe";
import type { Random } from "./drawn-fit";

/** How far a stream of the given scenario's arrivals has come in the recording. */
export interface StreamProgress {
  readonly index: number;
  readonly count: number;
  readonly lastMs: number;
}

const MOST_DRAWS = 100;

/** A stream numbers its Work. One of which the recording shows none goes by the scenario's times alone. */
export function streamProgress({ scenario }: Model, submissions: readonly ObservedSubmission[]): StreamProgress[] {
  const times = new Map(submissions.map(({ atMs, request }) => [request.payload.works?.[0]?.name, atMs]));
  return (scenario.arrivals ?? []).flatMap((arrival, index) => {
    if ("at" in arrival) return [];
    const timeOf = (number: number) => times.get(`${arrival.work.name ?? arrival.work.workType}-${number}`);
    let count = 0;
    while (timeOf(count + 1) !== undefined) count++;
    return count > 0 ? [{ index, count, lastMs: timeOf(count) ?? 0 }] : [];
  });
}

/** With each such stream's next turn drawn afresh, given that it has not come yet. */
export function nextArrivals(
  { script }: Model,
  { facts, counters: { nowMs } }: RunState,
  streams: readonly StreamProgress[],
  random: Random,
): RunState["facts"]["sources"] {
  const sources = new Map(facts.sources);
  for (const { index, count, lastMs } of streams) {
    const stream = at(script.arrivals, index);
    let dueMs = -1;
    for (let draws = 0; draws < MOST_DRAWS && dueMs < nowMs; draws++) dueMs = lastMs + stream.gapMs(random() * 2 ** 32);
    const key = sourceKey("arrival", index);
    if (count < stream.count) sources.set(key, { kind: "arrival", index, count, dueMs: Math.max(dueMs, nowMs) });
    else sources.delete(key);
  }
  return [...sources];
}
