import { at, spanText } from "../../common";
import type { Draw, Span } from "../../model";

const MOST_SAMPLES = 100;

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The mean of each of `count` equal slices of a sorted list, which keeps both its shape and its mean. */
function sliceMeans(sorted: readonly number[], count: number): number[] {
  const width = sorted.length / count;
  return Array.from({ length: count }, (_, slice) => {
    const [start, end] = [slice * width, Math.min((slice + 1) * width, sorted.length)];
    let total = 0;
    // A value on the edge of two slices is shared between them.
    for (let index = Math.floor(start); index < end; index++) {
      total += at(sorted, index) * (Math.min(end, index + 1) - Math.max(start, index));
    }
    return Math.round(total / width);
  });
}

/** The draw that gives what was observed, and assumes no distribution. */
export function fitDraw(observed: readonly number[], written: (value: number) => Span = spanText): Draw {
  const sorted = [...observed].sort((a, b) => a - b);
  if (sorted[0] === sorted.at(-1)) return written(at(sorted, 0));
  return {
    samples: (sorted.length > MOST_SAMPLES ? sliceMeans(sorted, MOST_SAMPLES) : sorted).map((one) => written(one)),
  };
}
