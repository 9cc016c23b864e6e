import { addTo, at, getOrAdd, type Issue, quote } from "../../common";
import { type Dependency, NO_PLACE, type Token } from "../../events";
import {
  argumentsRead,
  EMPTY_TALLY,
  type Model,
  type OwnArguments,
  type Station,
  secretsOf,
  type Tally,
  tallyEntries,
} from "../../model";
import { sourceKey } from "../timetable";

const MOST_NAMED = 3;

/** For each item of `before`, the index of its like in `after`. Items with one key pair off in order. */
export function pairedBy<Item>(
  before: readonly Item[],
  after: readonly Item[],
  keyOf: (item: Item) => unknown,
): (number | undefined)[] {
  const indexes = new Map<unknown, number[]>();
  for (const [index, item] of after.entries()) addTo(indexes, keyOf(item), index);
  return before.map((item) => indexes.get(keyOf(item))?.shift());
}

/** Takes the indexes of one Model to those of another, by name, and collects what has nowhere to go. */
export class Renaming {
  readonly #places: (number | undefined)[];
  readonly #stations: (number | undefined)[];
  /** By cause: the names of the Work that it would orphan. */
  readonly #orphans = new Map<string, string[]>();

  readonly #readings = new Map<OwnArguments, ReturnType<Model["readArguments"]>>();

  constructor(
    readonly from: Model,
    readonly to: Model,
  ) {
    this.#places = pairedBy(from.net.places, to.net.places, ({ workType, state }) =>
      JSON.stringify([workType.name, state]),
    );
    this.#stations = pairedBy(from.net.stations, to.net.stations, ({ name }) => name);
  }

  get issues(): Issue[] {
    return [...this.#orphans].map(([cause, names]) => {
      const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
      const named = names.slice(0, MOST_NAMED).map((name) => quote(name));
      return { code: "orphaned_work", path: ["factory"], message: `${cause}: ${named.join(", ")}${more}.` };
    });
  }

  orphan(cause: string, { work }: Token): void {
    addTo(this.#orphans, cause, work.name);
  }

  place(index: number): number | undefined {
    return this.#places[index];
  }

  station(index: number): Station | undefined {
    return this.to.net.stations[this.#stations[index] ?? -1];
  }

  /** What it says of a station that is gone is forgotten. */
  token(token: Token): Token {
    const { work, viaStation } = token;
    const place = token.place === NO_PLACE ? NO_PLACE : this.place(token.place);
    if (place === undefined) {
      this.orphan(
        `The new Factory has no place ${quote(at(this.from.net.places, token.place).id)}, where Work is`,
        token,
      );
    }
    const via = viaStation === undefined ? undefined : this.station(viaStation);
    return {
      ...token,
      work:
        work.timer || work.args
          ? { ...work, timer: work.timer && this.#timerKey(work.timer), args: this.#arguments(token) }
          : work,
      place: place ?? NO_PLACE,
      visits: this.#tally(token.visits),
      failures: this.#tally(token.failures),
      viaEntry: via && token.viaEntry,
      viaStation: via?.index,
      viaRoute: via && token.viaRoute,
    };
  }

  /** Unfinished Work must still be able to see its dependency met. */
  checkDependency(token: Token, { requiredState }: Dependency, target: Token | undefined): void {
    const { places } = this.from.net;
    if (!target || at(places, token.place).isFinished) return;
    const { workType } = at(places, target.place);
    if (!workType.places.has(requiredState) || this.to.net.workTypes.get(workType.name)?.places.has(requiredState))
      return;
    this.orphan(
      `The new Factory has no place ${quote(`${workType.name}:${requiredState}`)}, on which Work depends`,
      token,
    );
  }

  /** Those that the new Factory still reads. What was secret stays so. */
  #arguments(token: Token): OwnArguments | undefined {
    const own = token.work.args;
    if (!own) return undefined;
    const { args, issues } = getOrAdd(this.#readings, own, () => {
      const acting = argumentsRead(this.to.net.factory);
      const given = Object.entries({ ...own, ...secretsOf(own) }).filter(([name]) => acting.includes(name));
      return this.to.readArguments(Object.fromEntries(given), Object.keys(secretsOf(own)));
    });
    // The issue's message might quote a secret.
    const [issue] = at(this.from.net.places, token.place).isFinished ? [] : issues;
    if (issue)
      this.orphan(
        `The new Factory does not take the value of the argument ${quote(issue.path[1])} that Work has`,
        token,
      );
    return args;
  }

  #tally(tally: Tally): Tally {
    const kept = tallyEntries(tally).flatMap(([index, count]) => {
      const station = this.station(index);
      return station ? [station.index, count] : [];
    });
    return kept.length > 0 ? kept : EMPTY_TALLY;
  }

  #timerKey(key: string): string | undefined {
    const [index = 0, controller] = key.split(" ").slice(1).map(Number);
    const station = this.station(index);
    return station && sourceKey("timer", station.index, controller);
  }
}
