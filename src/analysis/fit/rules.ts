import { addTo, at, parseSpan } from "../../common";
import type { DispatchOutcome } from "../../events";
import type { Net, ScenarioOutcome, ScenarioRule, Station } from "../../model";
import { fitDuration, sum } from "./durations";
import type { ObservedDispatch } from "./observe";
import { spawnOf } from "./spawn";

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

export interface StationFit extends FittedWorkstation {
  readonly rule: ScenarioRule | undefined;
}

interface Sample {
  /** Without its duration and cost. */
  readonly outcome: ScenarioOutcome;
  readonly durationMs: number;
  readonly cost: number | undefined;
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

function choiceOf(samples: readonly Sample[]): ScenarioOutcome & { weight: number } {
  const { spawn, ...ending } = at(samples, 0).outcome;
  const costs = samples.flatMap(({ cost = Number.NaN }) => (Number.isFinite(cost) ? cost : []));
  const cost = Number(sum(costs.map((one) => one / costs.length)).toPrecision(COST_DIGITS));
  const duration = fitDuration(samples.map(({ durationMs }) => durationMs));
  return { weight: samples.length, ...ending, ...(cost > 0 && { cost }), duration, ...(spawn && { spawn }) };
}

function fitStation(name: string, observed: readonly ObservedDispatch[], station?: Station, net?: Net): StationFit {
  const byEnding = new Map<string, Sample[]>();
  for (const dispatch of observed) {
    const outcome = outcomeOf(dispatch, station, net);
    const durationMs = parseSpan(dispatch.durationMs);
    const cost = dispatch.response?.payload.metrics?.cost;
    if (!outcome || durationMs === undefined) continue;
    addTo(byEnding, JSON.stringify(outcome), { outcome, durationMs, cost });
  }
  const groups = [...byEnding.values()].sort((a, b) => b.length - a.length);
  const durationsMs = groups.flat().map(({ durationMs }) => durationMs);
  const dispatches = durationsMs.length;
  return {
    name,
    dispatches,
    leftOut: observed.length - dispatches,
    meanDurationMs: Math.round(sum(durationsMs) / Math.max(1, dispatches)),
    rule: dispatches > 0 ? { selector: { workstation: name }, choices: groups.map(choiceOf) } : undefined,
  };
}

/** A fit for each of the Factory's workstations that takes outcomes; without a Factory, for each that was seen. */
export function fitStations(observed: ReadonlyMap<string, readonly ObservedDispatch[]>, net?: Net): StationFit[] {
  if (!net) return [...observed].map(([name, dispatches]) => fitStation(name, dispatches));
  return net.stations
    .filter(({ kind, schedule }) => kind !== "logical" && schedule?.kind !== "controller")
    .map((station) => fitStation(station.name, observed.get(station.name) ?? [], station, net));
}
