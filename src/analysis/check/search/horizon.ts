import { DAY_MS, spanText } from "../../../common";
import type { Model, ScenarioV2 } from "../../../model";

const HOUR_MS = 3_600_000;
const MOST_FIRINGS = 100;

/** Long enough for each schedule to fire twice, unless the fastest would then fire too often. */
function horizonMs({ net, script: { startEpochMs } }: Model): number {
  const schedules = net.stations.flatMap(({ schedule }) => {
    if (!schedule) return [];
    if (schedule.kind === "controller") {
      const gapMs = schedule.interval?.ms ?? HOUR_MS;
      return { firstMs: 0, gapMs };
    }
    const firstMs = schedule.next(startEpochMs) ?? startEpochMs;
    return { firstMs: firstMs - startEpochMs, gapMs: (schedule.next(firstMs) ?? firstMs + DAY_MS) - firstMs };
  });
  if (schedules.length === 0) return DAY_MS;
  const wantedMs = Math.max(...schedules.map(({ firstMs, gapMs }) => firstMs + gapMs)) + 2 * HOUR_MS;
  return Math.min(wantedMs, ...schedules.map(({ firstMs, gapMs }) => firstMs + MOST_FIRINGS * gapMs));
}

/** The scenario with an end, and its schedules on. One that has an end already, or needs none, stays as it is. */
export function withHorizon(scenario: ScenarioV2, base: Model): ScenarioV2 {
  const model = base.under(scenario);
  const { untilMs = Infinity, arrivals } = model.script;
  const goesOn =
    arrivals.some(({ count }) => count === Infinity) || model.net.stations.some(({ schedule }) => schedule);
  if (untilMs < Infinity || !goesOn) return scenario;
  const lastArrivalMs = arrivals.reduce((latest, { firstMs }) => Math.max(latest, firstMs), 0);
  const timed = { ...scenario, until: spanText(lastArrivalMs + horizonMs(model)) };
  return base.accepts(timed) ? timed : scenario;
}
