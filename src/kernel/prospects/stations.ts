import { at, oncePer } from "../../common";
import { type Model, type Place, type Route, SKIPPED_STATE, type Station } from "../../model";

/** A controller's station never dispatches, nor does one with neither inputs nor a schedule, such as a poller. */
export function canDispatch({ schedule, inputs }: Station): boolean {
  return schedule ? schedule.kind === "time" : inputs.length > 0;
}

/** The routes of every outcome and label. */
export function allRoutes({ routes: { labels, ...byOutcome } }: Station): Route[] {
  return [...Object.values(byOutcome), ...labels.values()].flat();
}

/** Where a station's routes or its schedule may put Work. */
export const destinations = oncePer((station: Station): readonly Place[] => {
  const routed = allRoutes(station).map(({ place }) => place);
  const skipped = station.schedule ? routed.flatMap(({ workType }) => workType.places.get(SKIPPED_STATE) ?? []) : [];
  return [...new Set([...routed, ...skipped])];
});

/** The groups of slots whose Work must have one name. */
export function nameTies({ constraints }: Station): (readonly number[])[] {
  return constraints.flatMap((tie) => (tie.kind === "equal" && tie.field === ".Name" ? [tie.slots] : []));
}

/** The batches that a station's rules may emit, still unchecked. Those found in an output are no templates. */
export function emittedBatches(station: Station, { script }: Model): { batch: unknown; isTemplate: boolean }[] {
  return at(script.stationRules, station.index).flatMap(({ rule }) =>
    rule.outcomes.flatMap(({ authored }, index) =>
      [
        { batch: authored.spawn, isTemplate: true },
        { batch: authored.submit, isTemplate: true },
        { batch: script.verdict(station, rule, index).request, isTemplate: false },
      ].filter(({ batch }) => batch !== undefined),
    ),
  );
}
