import { at } from "../../common";
import { sum } from "./durations";

interface Visit {
  /** Which use of its workstation by its lineage it was, from 1. */
  readonly visit: number;
  readonly ending: string;
  readonly durationMs: number;
}

const MOST_VISITS = 5;
const LEAST_SAMPLES = 10;
/** Chance alone gives a difference of so many standard errors about 3 times in 1,000. */
const STANDARD_ERRORS = 3;

function meansDiffer(a: readonly number[], b: readonly number[]): boolean {
  const mean = (values: readonly number[]): number => sum(values) / values.length;
  const all = [...a, ...b];
  const centre = mean(all);
  const variance = mean(all.map((value) => (value - centre) ** 2));
  const isVaried = all.some((value) => value !== at(all, 0));
  return (
    isVaried && Math.abs(mean(a) - mean(b)) > STANDARD_ERRORS * Math.sqrt(variance / a.length + variance / b.length)
  );
}

function differ(own: readonly Visit[], later: readonly Visit[]): boolean {
  const endings = new Set([...own, ...later].map(({ ending }) => ending));
  const measures = [...endings].map((ending) => (one: Visit) => Number(one.ending === ending));
  return [...measures, ({ durationMs }: Visit) => Math.log1p(durationMs)].some((measure) =>
    meansDiffer(own.map(measure), later.map(measure)),
  );
}

/** The visits that end otherwise than later ones, or take another time, by more than chance would explain. */
export function distinctVisits(samples: readonly Visit[]): Set<number> {
  const distinct = new Set<number>();
  for (let visit = MOST_VISITS; visit > 0; visit--) {
    const own = samples.filter((one) => one.visit === visit);
    const later = samples.filter((one) => one.visit > visit && !distinct.has(one.visit));
    if (Math.min(own.length, later.length) >= LEAST_SAMPLES && differ(own, later)) distinct.add(visit);
  }
  return distinct;
}
