import { FactoryEmulatorConfigurationError, mix } from "../../common";
import { type Limits, MOST_WORK_ITEMS } from "../../kernel";
import type { ArrivalStream, Script } from "../../model";

const GAPS_SAMPLED = 256;

/** About how many come by `endMs`. Those that never end count as none: the limits on a loop stop them. */
function expectedArrivals({ count, firstMs, gapMs }: ArrivalStream, endMs: number): number {
  if (firstMs > endMs) return 0;
  if (endMs === Infinity) return count === Infinity ? 0 : count;
  if (count <= GAPS_SAMPLED) return count;
  let totalMs = 0;
  for (let sample = 0; sample < GAPS_SAMPLED; sample++) totalMs += gapMs(mix(1, sample));
  return totalMs === 0 ? count : Math.min(count, 1 + Math.floor(((endMs - firstMs) * GAPS_SAMPLED) / totalMs));
}

/**
 * The default limits grow with each arrival, so they would let a mistyped count run for hours. A run that is to go to
 * its end at once is refused beforehand, unless its own limits make room or stop it sooner.
 * @throws FactoryEmulatorConfigurationError
 */
export function checkLoad({ arrivals, untilMs = Infinity }: Script, limits: Limits = {}): void {
  const most = Math.max(MOST_WORK_ITEMS, limits.maxWorkItems ?? 0);
  if (Math.min(limits.maxEvents ?? Infinity, limits.maxCompletedDispatches ?? Infinity) <= most) return;
  const endMs = Math.min(untilMs, limits.maxVirtualElapsedMs ?? Infinity);
  const counts = arrivals.map((stream) => expectedArrivals(stream, endMs));
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (total <= most) return;
  const index = counts.indexOf(counts.reduce((largest, count) => Math.max(largest, count)));
  const key = counts[index] === arrivals[index]?.count ? "count" : "every";
  const message = `The arrivals come to ${key === "count" ? "" : "about "}${total} Work, and the limit is ${most}. Give a smaller count, a longer gap or an earlier until, or raise the limit maxWorkItems.`;
  throw new FactoryEmulatorConfigurationError([{ code: "invalid_value", path: ["arrivals", index, key], message }]);
}
