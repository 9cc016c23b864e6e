import { at } from "../../common";
import { DEFAULT_DURATION_MS, type ScenarioChoice } from "../../model";
import { sum } from "../fit/durations";
import { choiceOf, type Group, type Sample } from "../fit/rules";

/** One way in which a workstation's dispatches end. Its choices differ in cost, and their weights add up to `count`. */
export interface Ending {
  readonly count: number;
  readonly choices: readonly ScenarioChoice[];
}

/** What a recording says of one workstation, and how sure that is. */
export interface StationModel {
  readonly name: string;
  readonly endings: readonly Ending[];
  readonly meanDurationMs: number;
  /** The relative variance of its true mean duration, and of its true mean cost. 0 if that is certain. */
  readonly doubt: { readonly duration: number; readonly usage: number };
}

/** Until samples say otherwise, values scatter by half their mean. This counts as one sample. */
const PRIOR_VARIANCE = 0.25;
const COST_BANDS = 4;

/** Values that repeat exactly are taken to be fixed, since no real agent's do. */
function doubtOf(groups: readonly Group[], valueIn: (sample: Sample) => number): number {
  const lists = groups.map(({ samples }) => samples.map(valueIn));
  const count = sum(lists.map(({ length }) => length));
  const mean = sum(lists.map(sum)) / count;
  const repeats = count - lists.length;
  if (!(mean > 0) || (repeats > 0 && lists.every((values) => new Set(values).size === 1))) return 0;
  const squares = lists.flatMap((values) => {
    const centre = sum(values) / values.length;
    return values.map((value) => ((value - centre) / mean) ** 2);
  });
  return (PRIOR_VARIANCE + sum(squares)) / (repeats + 1) / count;
}

/** A choice has one cost, and a budget's odds need their spread. */
function endingOf({ visit, samples }: Group): Ending {
  const sorted = samples.toSorted((a, b) => (a.cost ?? 0) - (b.cost ?? 0));
  const isVaried = at(sorted, 0).cost !== sorted.at(-1)?.cost;
  const bands = isVaried ? Math.min(COST_BANDS, sorted.length) : 1;
  const edge = (band: number): number => Math.round((band * sorted.length) / bands);
  const bandAt = (band: number): Group => ({ visit, samples: sorted.slice(edge(band), edge(band + 1)) });
  return { count: sorted.length, choices: Array.from({ length: bands }, (_, band) => choiceOf(bandAt(band), Number)) };
}

export function hasAccepted(groups: readonly Group[]): boolean {
  return groups.some(({ visit, samples }) => visit === undefined && at(samples, 0).outcome.result === "accepted");
}

/** Where none was accepted, one more is counted that was: a loop would otherwise never end. */
export function stationModel(name: string, groups: readonly Group[]): StationModel {
  const samples = groups.flatMap((group) => group.samples);
  const accepted = samples.map((sample): Sample => ({ ...sample, outcome: { result: "accepted" } }));
  const unseen = hasAccepted(groups)
    ? []
    : [{ ...choiceOf({ visit: undefined, samples: accepted }, Number), weight: 1 }];
  return {
    name,
    endings: [...groups.map(endingOf), ...unseen.map((choice) => ({ count: 1, choices: [choice] }))],
    meanDurationMs: sum(samples.map(({ durationMs }) => durationMs)) / samples.length,
    doubt: {
      duration: doubtOf(groups, ({ durationMs }) => durationMs),
      usage: doubtOf(groups, ({ cost, tokens }) => cost ?? (tokens ? tokens.input + tokens.output : 0)),
    },
  };
}

/** For a workstation whose dispatches have all yet to end. The longest has run for `ranMs`. */
export function unansweredModel(name: string, ranMs: number): StationModel {
  const duration = Math.max(ranMs, DEFAULT_DURATION_MS);
  return {
    name,
    endings: [{ count: 1, choices: [{ weight: 1, result: "accepted", duration }] }],
    meanDurationMs: duration,
    doubt: { duration: PRIOR_VARIANCE, usage: 0 },
  };
}
