import { randomExponential, randomGamma } from "d3-random";
import { at, LATEST_TIME_MS } from "../../common";
import type { Draw, ScenarioChoice } from "../../model";
import { sum } from "../fit/durations";
import type { StationModel } from "./station-model";

/** Gives numbers from 0 to below 1. */
export type Random = () => number;

/** Below this, a mean's posterior has no mean of its own. */
const LEAST_SHAPE = 2;

/** A fitted draw is a number, or samples of them. */
export function valuesOf(draw: Draw = 0): readonly number[] {
  return (typeof draw === "object" && "samples" in draw ? draw.samples : [draw]) as number[];
}

function scaled(draw: Draw | undefined, factor: number): Draw {
  const samples = valuesOf(draw).map((value) => Math.min(Math.round(value * factor), LATEST_TIME_MS));
  return samples.length > 1 ? { samples } : at(samples, 0);
}

/** What the true mean may be, over the observed one. It is the inverse gamma that gamma-distributed values give. */
function drawFactor(doubt: number, random: Random): number {
  const shape = Math.max(LEAST_SHAPE, 1 / doubt);
  return doubt === 0 ? 1 : shape / randomGamma.source(random)(shape)();
}

/** One account of a workstation that its samples allow: shares from their Dirichlet posterior, and means from theirs. */
export function drawChoices({ endings, doubt }: StationModel, random: Random): ScenarioChoice[] {
  const [pace, usage] = [drawFactor(doubt.duration, random), drawFactor(doubt.usage, random)];
  return endings.flatMap(({ count, choices }) => {
    const weighting = randomGamma.source(random)(count)() / count;
    return choices.map(({ weight = 1, duration, cost, tokens, ...ending }) => ({
      ...ending,
      weight: weight * weighting,
      duration: scaled(duration, pace),
      ...(cost !== undefined && { cost: cost * usage }),
      ...(tokens && { tokens: { input: scaled(tokens.input, usage), output: scaled(tokens.output, usage) } }),
    }));
  });
}

function pick<Item extends { weight?: number }>(items: readonly Item[], random: Random): Item {
  let point = random() * sum(items.map(({ weight = 1 }) => weight));
  const isHit = ({ weight = 1 }: Item): boolean => {
    point -= weight;
    return point < 0;
  };
  return items.find(isHit) ?? at(items, 0);
}

/**
 * How a dispatch ends that has run for `ranMs`: as one of the samples that took as long or longer, or else, with the
 * weight of one more sample, after longer than any did.
 */
export function drawRunning(
  { meanDurationMs, doubt }: StationModel,
  choices: readonly ScenarioChoice[],
  ranMs: number,
  random: Random,
): ScenarioChoice & { duration: number } {
  const all = choices.flatMap((choice) => {
    const durationsMs = valuesOf(choice.duration);
    return durationsMs.map((duration) => ({ choice, duration, weight: (choice.weight ?? 1) / durationsMs.length }));
  });
  const possible = all.filter(({ duration }) => duration >= ranMs);
  if (possible.length === 0 || doubt.duration > 0) {
    const longestMs = Math.max(ranMs, ...all.map(({ duration }) => duration));
    const furtherMs = randomExponential.source(random)(1)() * Math.max(meanDurationMs, ranMs / 2);
    possible.push({ choice: pick(choices, random), duration: Math.round(longestMs + furtherMs), weight: 1 });
  }
  const { choice, duration } = pick(possible, random);
  return { ...choice, weight: 1, duration };
}
