/** Counts by station index, as flat pairs: station, count, station, count. Never changed once made. */
export type Tally = readonly number[];

export const EMPTY_TALLY: Tally = [];

export function countOf(tally: Tally, station: number): number {
  for (let index = 0; index < tally.length; index += 2) if (tally[index] === station) return tally[index + 1] as number;
  return 0;
}

/** A copy with one count set. A count of 0 is left out. */
export function withCount(tally: Tally, station: number, count: number): Tally {
  let index = 0;
  while (index < tally.length && tally[index] !== station) index += 2;
  if (count === 0) return index < tally.length ? tally.toSpliced(index, 2) : tally;
  const copy = new Array<number>(Math.max(tally.length, index + 2));
  for (let other = 0; other < tally.length; other++) copy[other] = tally[other] as number;
  copy[index] = station;
  copy[index + 1] = count;
  return copy;
}

export function tallyEntries(tally: Tally): [station: number, count: number][] {
  const entries: [number, number][] = [];
  for (let index = 0; index < tally.length; index += 2)
    entries.push([tally[index] as number, tally[index + 1] as number]);
  return entries;
}

/** The larger count for each station. */
export function maxTally(a: Tally, b: Tally): Tally {
  if (a.length === 0) return b;
  let merged = a;
  for (const [station, count] of tallyEntries(b)) {
    if (count > countOf(merged, station)) merged = withCount(merged, station, count);
  }
  return merged;
}

/** Adds visits. Work that has come the same way shares one tally, which saves making and keeping one for each. */
export class VisitCounter {
  /** By station, as each is first visited. */
  readonly #latest: { before: Tally; after: Tally }[] = [];

  after(before: Tally, station: number): Tally {
    this.#latest[station] ??= { before: EMPTY_TALLY, after: [station, 1] };
    const latest = this.#latest[station];
    if (latest.before !== before) {
      latest.before = before;
      latest.after = withCount(before, station, countOf(before, station) + 1);
    }
    return latest.after;
  }
}
