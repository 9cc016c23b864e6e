import { isObject, type JsonObject, known, oncePer } from "../../common";
import {
  type Model,
  normaliseBatch,
  numbered,
  type Place,
  type Places,
  type Station,
  scheduledName,
} from "../../model";
import type { RunState } from "../ledger/rows";
import { destinations, emittedBatches } from "./stations";

interface Item {
  readonly name: string;
  readonly place: Place;
  readonly isCounted: boolean;
}

/** A source of names, and the places where it puts them. */
interface Mint {
  readonly pattern: RegExp;
  /** It gives no name twice. */
  readonly isNumbered: boolean;
  readonly places: Place[];
}

const LEAD = "{lead}";
const NUMBER = "{n}";
/** Next to `{lead}`, the digits of one number could be read as those of another. */
const CLEAR_NUMBER = /[^\d}]\{n\}[^{]*$|^[^{]*\{n\}[^\d{]/;

const MOST_FUTURES_KEPT = 16;
const futuresOf = oncePer(() => new Map<string, FutureWork>());

function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** All from the first `{lead}` to the last matches anything, which also keeps the match from backtracking. */
function templatePattern(name: string): RegExp {
  const parts = name.split(LEAD).map((part) => part.split(NUMBER).map(escapePattern).join("\\d+"));
  return new RegExp(`^${parts.length > 1 ? `${parts[0]}.*${parts.at(-1)}` : parts[0]}$`, "s");
}

function rawItems(submission: unknown): JsonObject[] {
  if (Array.isArray(submission)) return submission.flatMap(rawItems);
  if (!isObject(submission)) return [];
  return Array.isArray(submission.works) ? submission.works.filter(isObject) : [submission];
}

/** The items of a request in any form. One without a name or a place would be refused, and is left out. */
function itemsOf(submission: unknown, { workTypes }: Places): Item[] {
  return rawItems(submission).flatMap(({ name, workTypeName, workType = workTypeName, state, count = 1 }) => {
    const type = workTypes.get(String(workType));
    const place = state === undefined ? type?.initial : type?.places.get(String(isObject(state) ? state.name : state));
    return place && name !== undefined ? [{ name: String(name), place, isCounted: count !== 1 }] : [];
  });
}

/** The Work that a scenario could still bring if its run went on. When in doubt, it could come. */
export class FutureWork {
  /** Where Work may arrive from outside. */
  readonly arriving = new Set<Place>();
  /** Whether it names a trace or a request, so that Work from outside could join a trace that is on the board. */
  readonly mayReuseTraces: boolean;
  private readonly emitted = new Map<Station, Item[]>();
  private readonly mints = new Map<unknown, Mint>();
  /** Names written out in full, with the places that they have yet to enter. */
  private readonly literals = new Map<string, Place[]>();

  /** The runs of a sweep share a script, and mostly end with the same arrivals to come. */
  static at(model: Model, { facts }: RunState): FutureWork {
    const toCome = facts.sources.flatMap(([, { kind, index }]) => (kind === "arrival" ? index : []));
    const futures = futuresOf(model.script);
    const key = toCome.toSorted().join();
    if (!futures.has(key)) {
      if (futures.size >= MOST_FUTURES_KEPT) futures.clear();
      futures.set(key, new FutureWork(model, new Set(toCome)));
    }
    return known(futures.get(key));
  }

  /** `toCome` has the indexes of the arrivals that are not over. Without it, the run has yet to start. */
  constructor(model: Model, toCome?: ReadonlySet<number>) {
    const { arrivals, rules, unmatched } = model.scenario;
    this.mayReuseTraces = /trace_?id|request_?id/i.test(JSON.stringify([arrivals, rules, unmatched]));
    for (const { name } of rawItems(model.scenario.initialSubmissions)) this.addLiteral(String(name), []);
    this.addArrivals(model, toCome);
    for (const station of model.net.stations) this.addStation(station, model);
  }

  /** Where a station's rules may put Work. */
  emittedBy(station: Station): Place[] {
    return (this.emitted.get(station) ?? []).map(({ place }) => place);
  }

  /** Where they may put Work that takes the lead's name. */
  namedAfterLeadBy(station: Station): Place[] {
    return (this.emitted.get(station) ?? []).flatMap(({ name, place }) => (name === LEAD ? [place] : []));
  }

  /** Where new Work may be given `name`, which some Work already bears. */
  placesFor(name: string): Place[] {
    const literal = this.literals.get(name);
    const mints = [...this.mints.values()].filter(({ pattern }) => pattern.test(name));
    const isUsedUp = !literal && mints.length === 1 && mints[0]?.isNumbered;
    return isUsedUp ? [] : [...(literal ?? []), ...mints.flatMap(({ places }) => places)];
  }

  private addLiteral(name: string, places: readonly Place[]): void {
    this.literals.set(name, [...(this.literals.get(name) ?? []), ...places]);
  }

  private addArrivals({ net, scenario }: Model, toCome: ReadonlySet<number> | undefined): void {
    for (const [index, arrival] of (scenario.arrivals ?? []).entries()) {
      const isPast = toCome !== undefined && !toCome.has(index);
      const submission = "at" in arrival ? arrival.submit : { name: arrival.work.workType, ...arrival.work };
      for (const { name, place } of itemsOf(submission, net)) {
        if (!isPast) this.arriving.add(place);
        if ("at" in arrival) this.addLiteral(name, isPast ? [] : [place]);
        else {
          const pattern = new RegExp(`^${escapePattern(name)}-\\d+$`);
          this.mints.set(arrival, { pattern, isNumbered: true, places: isPast ? [] : [place] });
        }
      }
    }
  }

  private addStation(station: Station, model: Model): void {
    if (station.schedule) this.addLiteral(scheduledName(station.name, station.schedule), destinations(station));
    const emitted: Item[] = [];
    for (const { batch, isTemplate } of emittedBatches(station, model)) {
      for (const item of itemsOf(isObject(batch) ? normaliseBatch(batch) : batch, model.net)) {
        const name = item.isCounted ? numbered(item.name) : item.name;
        emitted.push({ ...item, name });
        if (!isTemplate) this.addLiteral(item.name, [item.place]);
        else if (name !== LEAD) this.addTemplate(name, item.place);
      }
    }
    this.emitted.set(station, emitted);
  }

  private addTemplate(name: string, place: Place): void {
    const isNumbered = name.includes(LEAD) ? CLEAR_NUMBER.test(name) : name.includes(NUMBER);
    const mint = this.mints.get(name) ?? { pattern: templatePattern(name), isNumbered, places: [] };
    mint.places.push(place);
    this.mints.set(name, mint);
  }
}
