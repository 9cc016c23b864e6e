import { at, known, mix, type Path, parseSpan, quote } from "../../common";
import type { Draw, Span } from "./scenario";

/** A 32-bit value that stands for all the chance in one event. Equal luck gives equal draws. */
export type DrawSeed = number;

/** Whole milliseconds. */
export type Sampler = (drawSeed: DrawSeed) => number;

/** The 95th percentile of the standard normal distribution. */
const Z_95 = 1.6448536269514722;

/** In [0, 1). */
export function uniform(drawSeed: DrawSeed): number {
  return (mix(drawSeed, 0x51ed270b) >>> 0) / 2 ** 32;
}

/** From `min` to `max`, both included. */
export function uniformInteger(drawSeed: DrawSeed, min: number, max: number): number {
  return min + Math.floor(uniform(drawSeed) * (max - min + 1));
}

/** By Marsaglia's polar method. */
function standardNormal(drawSeed: DrawSeed): number {
  for (let used = 0; ; used += 2) {
    const x = 2 * uniform(mix(drawSeed, used)) - 1;
    const y = 2 * uniform(mix(drawSeed, used + 1)) - 1;
    const square = x * x + y * y;
    if (square > 0 && square <= 1) return y * Math.sqrt((-2 * Math.log(square)) / square);
  }
}

export function isFixed(draw: Draw): draw is Span {
  return typeof draw !== "object";
}

export function spanProblem(span: Span): string | undefined {
  if (parseSpan(span) !== undefined) return undefined;
  return `${quote(span)} is not a span. Use whole milliseconds, or text such as 250ms, 90s, 1h30m or 2d.`;
}

function spansIn(draw: Draw): [Path, Span][] {
  return isFixed(draw)
    ? [[[], draw]]
    : Object.entries(draw).flatMap(([kind, fields]) =>
        Object.entries<Span>(fields).map(([key, span]): [Path, Span] => [
          [kind, kind === "samples" ? Number(key) : key],
          span,
        ]),
      );
}

/** What is wrong with a well-shaped draw, each with its path inside the draw. */
export function drawProblems(draw: Draw): [Path, string][] {
  const problems = spansIn(draw).flatMap(([path, span]): [Path, string][] => {
    const problem = spanProblem(span);
    return problem ? [[path, problem]] : [];
  });
  if (isFixed(draw) || problems.length > 0) return problems;
  if ("uniform" in draw && spanMs(draw.uniform.min) > spanMs(draw.uniform.max)) {
    return [[["uniform", "max"], "max must not be less than min."]];
  }
  if (
    "lognormal" in draw &&
    !(spanMs(draw.lognormal.median) > 0 && spanMs(draw.lognormal.p95) >= spanMs(draw.lognormal.median))
  ) {
    return [[["lognormal"], "median must be above 0, and p95 not less than median."]];
  }
  return [];
}

/** The same for a draw of plain numbers, in which a span's text means nothing. */
export function countDrawProblems(draw: Draw): [Path, string][] {
  const texts = spansIn(draw).filter(([, value]) => typeof value !== "number");
  return texts.length > 0
    ? texts.map(([path, text]) => [path, `${quote(text)} is not a whole number.`])
    : drawProblems(draw);
}

/** Whether a valid draw can only ever give 0. */
export function isAlwaysZero(draw: Draw): boolean {
  return spansIn(draw).every(([, span]) => spanMs(span) === 0);
}

/** The most that a valid draw can give. */
export function longestMs(draw: Draw): number {
  const hasTail = !isFixed(draw) && ("exponential" in draw || "lognormal" in draw);
  return hasTail ? Infinity : spansIn(draw).reduce((most, [, span]) => Math.max(most, spanMs(span)), 0);
}

export function spanMs(span: Span): number {
  return known(parseSpan(span));
}

/** Rounding also hides the last-digit differences of `Math.log` and `Math.exp` between engines. */
export function compileDraw(draw: Draw): Sampler {
  if (isFixed(draw)) {
    const ms = spanMs(draw);
    return () => ms;
  }
  if ("samples" in draw) {
    const samplesMs = draw.samples.map(spanMs);
    return (drawSeed) => at(samplesMs, uniformInteger(drawSeed, 0, samplesMs.length - 1));
  }
  if ("uniform" in draw) {
    const [minMs, maxMs] = [spanMs(draw.uniform.min), spanMs(draw.uniform.max)];
    return (drawSeed) => uniformInteger(drawSeed, minMs, maxMs);
  }
  if ("exponential" in draw) {
    const meanMs = spanMs(draw.exponential.mean);
    return (drawSeed) => Math.round(meanMs * -Math.log1p(-uniform(mix(drawSeed, 0))));
  }
  const mu = Math.log(spanMs(draw.lognormal.median));
  const sigma = (Math.log(spanMs(draw.lognormal.p95)) - mu) / Z_95;
  return (drawSeed) => Math.round(Math.exp(mu + sigma * standardNormal(drawSeed)));
}
