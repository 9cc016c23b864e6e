import { addTo, at, spanText } from "../../../common";
import { nameTies } from "../../../kernel";
import type { Place, Station } from "../../../model";
import type { Fault } from "../finding";
import { type Action, ancestry, type Lineage, type Trace, type TracedWork } from "../search/trace";
import { tell } from "./story";

/** What makes Work kin: a lineage that it is of or descends from, or a name. */
type Bond = Lineage | string;

/** Who has been in the input places of joins. */
class Visitors {
  private readonly stays: ReadonlyMap<Place, Map<Bond, { item: TracedWork; leftAt: number }[]>>;

  constructor(
    trace: Trace,
    places: readonly Place[],
    private readonly areNamesakesKin: boolean,
  ) {
    this.stays = new Map(places.map((place) => [place, new Map()]));
    for (const item of trace.items.values()) {
      for (const { place, endedBy } of item.stays) {
        const byBond = this.stays.get(place);
        const leftAt = endedBy?.startedAt ?? Infinity;
        if (byBond) for (const bond of this.bondsOf(item)) addTo(byBond, bond, { item, leftAt });
      }
    }
  }

  /** Whether nearer kin of `item` than `stranger` was in `place` at the join, or came there later. */
  hasOwnPartner(item: TracedWork, stranger: TracedWork, place: Place, join: Action): boolean {
    const shared = this.bondsOf(stranger);
    return this.bondsOf(item)
      .filter((bond) => !shared.includes(bond))
      .some((bond) =>
        this.stays
          .get(place)
          ?.get(bond)
          ?.some((stay) => stay.leftAt >= join.startedAt && !join.inputs.includes(stay.item)),
      );
  }

  private bondsOf({ lineage, name }: TracedWork): Bond[] {
    return this.areNamesakesKin ? [...ancestry(lineage), name] : ancestry(lineage);
  }
}

/** What let one lineage overtake the other: its setbacks, or else its longest dispatch. */
function overtaking(trace: Trace, join: Action, pair: readonly TracedWork[]): string {
  const lineages = new Set(pair.flatMap(({ lineage }) => ancestry(lineage)));
  const isEarlier = ({ startedAt, inputs }: Action): boolean =>
    startedAt < join.startedAt && inputs.some(({ lineage }) => lineages.has(lineage));
  const setbacks = tell(trace, (action) => isEarlier(action) && action.exit !== "accepted");
  const [slowest, next] = trace.actions.filter(isEarlier).sort((a, b) => b.durationMs - a.durationMs);
  if (setbacks !== "" || !slowest || slowest.durationMs === next?.durationMs) return setbacks;
  return `${slowest.station?.name} takes ${spanText(slowest.durationMs)} over ${at(slowest.inputs, 0).name}`;
}

function crossMatch(trace: Trace, action: Action, station: Station, pair: readonly [TracedWork, TracedWork]): Fault {
  const [a, b] = pair;
  const [typeA, typeB] = [a.place.workType.name, b.place.workType.name];
  const inputOf = (item: TracedWork): string => at(station.inputs, action.inputs.indexOf(item)).id;
  const how = overtaking(trace, action, pair);
  const pairs = `${station.name} pairs the ${typeA} of ${a.name} with the ${typeB} of ${b.name}`;
  const guard = (type: string): string => `Put the guard { type: ${type}, matchInput: ${typeA} } on its ${typeB} input`;
  return {
    code: "cross-matched-join",
    at: station.name,
    concerns: { workstation: station.name, place: inputOf(a), lacking: inputOf(b) },
    message: `${how === "" ? "" : `${how}: `}${pairs}, although each has a partner of its own.`,
    mend:
      a.name === b.name || nameTies(station).length > 0
        ? `Give each Work a name of its own. ${guard("SAME_TRACE_ID")} if each has a trace of its own.`
        : `${guard("SAME_NAME")}.`,
  };
}

/**
 * The first dispatch of each join that pairs strangers although each has a partner of its own. Names that an author
 * gave show what belongs together, and made-up ones do not.
 */
export function crossMatches(trace: Trace, areNamesGiven: boolean): Fault[] {
  const mixed = trace.actions.filter(({ inputs }) => inputs.some(({ lineage }) => lineage !== inputs[0]?.lineage));
  if (mixed.length === 0) return [];
  const visitors = new Visitors(
    trace,
    mixed.flatMap(({ station }) => station?.inputs ?? []),
    areNamesGiven,
  );
  const faults = new Map<Station, Fault>();
  for (const action of mixed) {
    const { station, inputs } = action;
    for (const [slotB, b] of inputs.entries()) {
      for (const [slotA, a] of inputs.slice(0, slotB).entries()) {
        if (!station || faults.has(station)) continue;
        const isCrossed =
          visitors.hasOwnPartner(a, b, at(station.inputs, slotB), action) &&
          visitors.hasOwnPartner(b, a, at(station.inputs, slotA), action);
        if (isCrossed) faults.set(station, crossMatch(trace, action, station, [a, b]));
      }
    }
  }
  return [...faults.values()];
}
