import type { FactoryDefinition, Model } from "../../model";

/** A workstation's schedule, replaced by one with even gaps that fires twice as often. */
export interface Quickening {
  readonly kind: "schedule";
  readonly name: string;
  readonly everyMs: number;
}

/** Enough for the mean gap of a schedule that skips nights or weekends. */
const GAPS_READ = 200;

/** For each schedule that Work may wait for. One with no inputs only makes more Work by firing more. */
export function quickeningsOf({ net, script }: Model): Quickening[] {
  return net.stations.flatMap(({ name, schedule, inputs }) => {
    if (schedule?.kind !== "time" || inputs.length === 0 || script.untilMs === undefined) return [];
    const firstMs = schedule.next(script.startEpochMs) ?? Infinity;
    let [lastMs, gaps] = [firstMs, 0];
    for (; gaps < GAPS_READ && lastMs < Infinity; gaps++) lastMs = schedule.next(lastMs) ?? Infinity;
    return lastMs < Infinity ? [{ kind: "schedule", name, everyMs: Math.ceil((lastMs - firstMs) / gaps / 2) }] : [];
  });
}

export function quickened(factory: FactoryDefinition, { name, everyMs }: Quickening): FactoryDefinition {
  const workstations = factory.workstations?.map((station) => {
    if (station.name !== name) return station;
    const { schedule: _, ...cron } = station.cron ?? {};
    return { ...station, cron: { ...cron, every: `${everyMs}ms` } };
  });
  return { ...factory, workstations };
}
