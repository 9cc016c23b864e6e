import { addTo, at, parseSpan, spanText } from "../../common";
import { type DispatchOutcome, isQuotaThrottle, type Usage, usageIn } from "../../events";
import type { Net, ScenarioChoice, ScenarioOutcome, ScenarioRule, Span, Station } from "../../model";
import { fitDraw, sum } from "./durations";
import type { ObservedDispatch } from "./observe";
import { spawnOf } from "./spawn";
import { distinctVisits } from "./visits";

/** How much a workstation's rule rests on. */
export interface FittedWorkstation {
  readonly name: string;
  /** Those that the rule is made of. Its weights add up to this. */
  readonly dispatches: number;
  /** Those that were canceled, never answered, or answered in a way that the Factory cannot be. */
  readonly leftOut: number;
  /** 0 without dispatches. */
  readonly meanDurationMs: number;
}

export interface Sample extends Usage {
  /** Without its duration and usage. */
  readonly outcome: ScenarioOutcome;
  /** Equal for equal outcomes. */
  readonly ending: string;
  readonly visit: number;
  readonly durationMs: number;
}

/** The samples that one choice is made of. */
export interface Group {
  /** Set if that visit has choices of its own. */
  readonly visit: number | undefined;
  readonly samples: readonly Sample[];
}

export interface StationFit extends FittedWorkstation {
  readonly rule: ScenarioRule | undefined;
  readonly groups: readonly Group[];
}

const RESULTS = new Map<DispatchOutcome | undefined, ScenarioOutcome["result"]>([
  ["ACCEPTED", "accepted"],
  ["CONTINUE", "continued"],
  ["REJECTED", "rejected"],
  ["FAILED", "failed"],
]);
const FAILURES = ["retryable", "throttle", "terminal"] as const;
const COST_DIGITS = 6;

function outcomeOf(dispatch: ObservedDispatch, station: Station | undefined, net?: Net): ScenarioOutcome | undefined {
  const result = RESULTS.get(dispatch.outcome);
  if (!result || !dispatch.response) return undefined;
  const { providerFailure, selectedClassificationLabel, output } = dispatch.response.payload;
  const failure = result === "failed" && FAILURES.find((family) => family === providerFailure?.family);
  if (result !== "accepted") return { result, ...(failure && { failure }) };
  const labels = station?.routes.labels;
  // Older hosted releases give a classifier's label only as its output.
  const label = selectedClassificationLabel || (labels?.size ? output?.trim() : undefined);
  if (labels && (label === undefined ? labels.size > 0 : !labels.has(label))) return undefined;
  const spawn = spawnOf(dispatch, net);
  return { result, ...(label && { label }), ...(spawn && { spawn }) };
}

/** A response without a cost or tokens adds none to a run's total, so it counts as 0. */
export function choiceOf({ visit, samples }: Group, written: (ms: number) => Span = spanText): ScenarioChoice {
  const { spawn, ...ending } = at(samples, 0).outcome;
  const meanCost = sum(samples.map(({ cost = 0 }) => (Number.isFinite(cost) ? cost / samples.length : 0)));
  const cost = Number(meanCost.toPrecision(COST_DIGITS));
  const counted = (side: "input" | "output") =>
    fitDraw(
      samples.map(({ tokens }) => Math.max(0, Math.round(tokens?.[side] ?? 0))),
      Number,
    );
  return {
    ...(visit && { visit }),
    weight: samples.length,
    ...ending,
    ...(cost > 0 && { cost }),
    duration: fitDraw(
      samples.map(({ durationMs }) => durationMs),
      written,
    ),
    ...(samples.some(({ tokens }) => tokens) && { tokens: { input: counted("input"), output: counted("output") } }),
    ...(spawn && { spawn }),
  };
}

/** By visit, and then the most frequent first. */
function groupsOf(samples: readonly Sample[]): Group[] {
  const distinct = distinctVisits(samples);
  const visitOf = ({ visit }: Sample): number | undefined => (distinct.has(visit) ? visit : undefined);
  const byEnding = new Map<string, Sample[]>();
  for (const sample of samples) addTo(byEnding, `${visitOf(sample)} ${sample.ending}`, sample);
  return [...byEnding.values()]
    .map((alike) => ({ visit: visitOf(at(alike, 0)), samples: alike }))
    .sort((a, b) => (a.visit ?? Infinity) - (b.visit ?? Infinity) || b.samples.length - a.samples.length);
}

function fitStation(name: string, observed: readonly ObservedDispatch[], station?: Station, net?: Net): StationFit {
  // The emulator throttles for a quota, and the fitted scenario has that quota itself.
  const ofAgents = observed.filter(({ response }) => !isQuotaThrottle(response));
  const samples = ofAgents.flatMap((dispatch): Sample[] => {
    const { response, visit } = dispatch;
    const outcome = outcomeOf(dispatch, station, net);
    const durationMs = parseSpan(dispatch.durationMs);
    if (!response || !outcome || durationMs === undefined) return [];
    return [{ outcome, ending: JSON.stringify(outcome), visit, durationMs, ...usageIn(response) }];
  });
  const groups = groupsOf(samples);
  const durationsMs = samples.map(({ durationMs }) => durationMs);
  const dispatches = durationsMs.length;
  return {
    name,
    dispatches,
    groups,
    leftOut: ofAgents.length - dispatches,
    meanDurationMs: Math.round(sum(durationsMs) / Math.max(1, dispatches)),
    rule:
      dispatches > 0 ? { selector: { workstation: name }, choices: groups.map((group) => choiceOf(group)) } : undefined,
  };
}

/** A fit for each of the Factory's workstations that takes outcomes; without a Factory, for each that was seen. */
export function fitStations(observed: ReadonlyMap<string, readonly ObservedDispatch[]>, net?: Net): StationFit[] {
  if (!net) return [...observed].map(([name, dispatches]) => fitStation(name, dispatches));
  return net.stations
    .filter(({ kind, schedule }) => kind !== "logical" && schedule?.kind !== "controller")
    .map((station) => fitStation(station.name, observed.get(station.name) ?? [], station, net));
}
