import { addTo, at } from "../../common";
import type { Token } from "../../events";
import type { Constraint, Place, Station } from "../../model";
import type { Outlook, Prospects } from "./prospects";
import { type Intake, orFailed, reach } from "./reach";
import { destinations } from "./stations";

type Tie = Extract<Constraint, { kind: "equal" }>;

/** A field that routes hand on, so that each of its values can be followed through the net. */
interface Inheritance {
  readonly field: string;
  valueOn(token: Token): string;
  /** Where new Work may be given a value that some Work already has. */
  sourcesOf(value: string): Iterable<Place>;
  /** Where a station may put Work with the value of an input. */
  heirsOf(station: Station): Place[];
}

function tiesAt({ station, slot }: Intake): Tie[] {
  if (station.schedule?.kind === "controller") return [];
  return station.constraints.filter((tie): tie is Tie => tie.kind === "equal" && tie.slots.includes(slot));
}

/** For each value of a field: every place that holds Work with it, or ever may. */
class Spread {
  private readonly bearers = new Map<string, Token[]>();
  private readonly placesByValue = new Map<string, ReadonlySet<Place>>();
  /** Most values start from the same few places, and share one search. */
  private readonly placesByStart = new Map<string, ReadonlySet<Place>>();

  constructor(
    private readonly inheritance: Inheritance,
    private readonly prospects: Prospects,
    private readonly outlook: Outlook,
  ) {
    for (const token of outlook.state.works) addTo(this.bearers, inheritance.valueOn(token), token);
  }

  placesOf(value: string): ReadonlySet<Place> {
    const remembered = this.placesByValue.get(value);
    if (remembered) return remembered;
    const { inheritance, prospects } = this;
    const start = new Set([...inheritance.sourcesOf(value)].flatMap(orFailed));
    for (const token of this.bearers.get(value) ?? []) {
      const holder = prospects.holders.get(token.work.slot);
      for (const place of holder ? inheritance.heirsOf(holder).flatMap(orFailed) : []) start.add(place);
      // Only a dependency can fail Work that no station touches.
      const own = prospects.placeOf(token);
      for (const place of token.work.dependsOn?.length ? orFailed(own) : [own]) start.add(place);
    }
    const key = [...start].map(({ index }) => index).join();
    const places = this.placesByStart.get(key) ?? this.spread(start);
    this.placesByStart.set(key, places);
    this.placesByValue.set(value, places);
    return places;
  }

  private spread(starts: Set<Place>): ReadonlySet<Place> {
    const { inheritance, prospects } = this;
    return reach(this.outlook.model.net, starts, {
      isOpen: (intake, places) =>
        prospects.live.has(intake.station) &&
        tiesAt(intake).every(
          ({ field, slots }) =>
            field !== inheritance.field || slots.every((slot) => places.has(at(intake.station.inputs, slot))),
        ),
      outputsOf: (station) => inheritance.heirsOf(station).flatMap(orFailed),
    }).places;
  }
}

/** Whether Work could find partners that agree with it. `prospects` must have taken all of them to agree. */
export class PartnerProspects {
  private readonly inheritances: readonly Inheritance[];
  private readonly spreads = new Map<string, Spread>();
  /** By tie and slot: the keys of the Work that is in that input's place. */
  private readonly keys = new Map<Tie, ReadonlySet<string | undefined>[]>();

  constructor(
    private readonly outlook: Outlook,
    private readonly prospects: Prospects,
  ) {
    const { future } = outlook;
    this.inheritances = [
      {
        field: ".Name",
        valueOn: ({ work }) => work.name,
        sourcesOf: (name) => future.placesFor(name),
        heirsOf: (station) => [...destinations(station), ...future.namedAfterLeadBy(station)],
      },
      {
        field: ".TraceID",
        valueOn: ({ work }) => work.traceId,
        sourcesOf: () => (future.mayReuseTraces ? prospects.refilled : []),
        heirsOf: (station) => prospects.mayFill(station),
      },
    ];
  }

  mayFind(token: Token, intake: Intake): boolean {
    const { station } = intake;
    return tiesAt(intake).every((tie) => {
      const key = tie.keyOf(token, intake.slot);
      if (key === undefined) return false;
      return tie.slots.every((slot) => {
        if (slot === intake.slot || this.keysIn(tie, { station, slot }).has(key)) return true;
        const place = at(station.inputs, slot);
        return this.prospects.refilled.has(place) && (this.spreadOf(tie.field)?.placesOf(key).has(place) ?? true);
      });
    });
  }

  private spreadOf(field: string): Spread | undefined {
    const inheritance = this.inheritances.find((one) => one.field === field);
    if (inheritance && !this.spreads.has(field)) {
      this.spreads.set(field, new Spread(inheritance, this.prospects, this.outlook));
    }
    return this.spreads.get(field);
  }

  private keysIn(tie: Tie, { station, slot }: Intake): ReadonlySet<string | undefined> {
    const bySlot = this.keys.get(tie) ?? [];
    this.keys.set(tie, bySlot);
    const { index } = at(station.inputs, slot);
    bySlot[slot] ??= new Set(
      this.outlook.state.works.filter(({ place }) => place === index).map((token) => tie.keyOf(token, slot)),
    );
    return bySlot[slot];
  }
}
