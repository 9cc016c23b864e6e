import { addTo, at, DAY_MS, known } from "../../common";
import { carriesFactory, type FactoryRecording, factoryIn, recordedSettings, usageIn } from "../../events";
import type { Limits, PastBatch } from "../../kernel";
import {
  asV2,
  compile,
  type FactoryDefinition,
  type Model,
  normaliseScenario,
  type Scenario,
  type ScenarioV2,
  type Submission,
} from "../../model";
import { recordedBoard } from "../../run";
import { sum } from "../fit/durations";
import { type Observation, type ObservedDispatch, observe } from "../fit/observe";
import { overfullPools } from "../fit/pools";
import { fitStations, type StationFit } from "../fit/rules";
import { streamProgress } from "./arrivals";
import type { Past } from "./forecast-fold";
import { type Outset, ruleOf } from "./forecast-task";
import { type StationModel, stationModel, unansweredModel } from "./station-model";

export interface OutsetOptions {
  readonly factory: FactoryDefinition;
  readonly scenario?: Scenario | undefined;
  readonly work?: readonly Submission[] | undefined;
  readonly limits?: Limits | undefined;
  readonly atMs: number;
}

/** An outset, and what it was made from. */
export interface Reading {
  readonly outset: Outset;
  readonly model: Model;
  /** Of the workstations at which the fit decides anything. */
  readonly fits: readonly StationFit[];
  /** The capacities that were raised to what the recording had in use. */
  readonly raised: Readonly<Record<string, number>>;
}

/** Schedules never end, so a backlog that is stuck needs a horizon: so many times the run so far, and a week. */
const HORIZON_FACTOR = 50;

/** The given scenario over the recording's settings, with no Work at the start: the recording has that. */
function settingsOf(recording: FactoryRecording, { hasFirings }: Observation, options: OutsetOptions): ScenarioV2 {
  const { factory, atMs, work = [] } = options;
  const { initialSubmissions, arrivals = [], ...given } = asV2(options.scenario ?? {});
  const recorded = recordedSettings(recording, factory);
  const hasSchedules = hasFirings && given.until === undefined;
  return {
    ...recorded,
    ...(hasSchedules && { until: HORIZON_FACTOR * atMs + 7 * DAY_MS, endWhen: "backlog-done" }),
    ...given,
    ...((recorded.args || given.args) && { args: { ...recorded.args, ...given.args } }),
    capacities: { ...recorded.capacities, ...given.capacities },
    startAt: recording.events[0]?.context.eventTime,
    arrivals: [...arrivals, ...work.map((submit) => ({ at: atMs, submit }))],
  };
}

function modelsOf(model: Model, { dispatches }: Observation): { fits: StationFit[]; stations: StationModel[] } {
  const observed = new Map<string, ObservedDispatch[]>();
  for (const dispatch of dispatches) addTo(observed, dispatch.workstation, dispatch);
  const isGiven = (name: string): boolean => {
    const { index } = known(model.net.stations.find((station) => station.name === name));
    return at(model.script.stationRules, index).some(({ rule, fits }) => rule.id !== undefined && !fits);
  };
  const fits = fitStations(observed, model.net).filter(({ name }) => observed.has(name) && !isGiven(name));
  const stations = fits.flatMap(({ name, groups }) => {
    if (groups.length > 0) return stationModel(name, groups);
    const ranMs = known(observed.get(name)).reduce((longest, { durationMs }) => Math.max(longest, durationMs), 0);
    return model.scenario.unmatched?.behavior === "outcome" ? [] : unansweredModel(name, ranMs);
  });
  return { fits, stations };
}

/** With the capacities that were in force, for the pools' utilization. */
function withCapacities(batches: readonly PastBatch[], { events }: FactoryRecording, { net }: Model): Past {
  const startMs = Date.parse(events[0]?.context.eventTime ?? "");
  const changes = events
    .filter(({ type }) => carriesFactory(type))
    .map((event) => {
      const pools = factoryIn([event])?.resources?.filter(({ name }) => net.pools.some((pool) => pool.name === name));
      const capacities = Object.fromEntries(pools?.map(({ name, capacity }) => [name, capacity]) ?? []);
      return { nowMs: Math.max(0, Date.parse(event.context.eventTime) - startMs), changes: [], capacities };
    });
  return [...changes, ...batches].sort((a, b) => a.nowMs - b.nowMs);
}

/** `recording` has nothing after `atMs`. */
export function readOutset(recording: FactoryRecording, options: OutsetOptions, isOwnFactory: boolean): Reading {
  const { factory, atMs, limits } = options;
  const observation = observe(recording, new Set(), atMs);
  const settings = settingsOf(recording, observation, options);
  const given = compile(factory, settings);
  const { fits, stations } = modelsOf(given, observation);
  const fitted = stations.map((station) =>
    ruleOf(
      station,
      station.endings.flatMap(({ choices }) => choices),
    ),
  );
  const rules = [...(given.scenario.rules ?? []), ...fitted];
  const batches: PastBatch[] = [];
  const board = recordedBoard(given.under({ ...settings, rules }), recording, atMs, (batch) =>
    batches.push(batch),
  ).state();

  const asked = asV2(options.scenario ?? {}).capacities ?? {};
  const isChanged = recording.events.some(({ type }) => type === "FACTORY_CHANGE");
  const overfull = isOwnFactory || isChanged ? [] : overfullPools([observation], given.net);
  const raised = Object.fromEntries(
    overfull.flatMap(([{ name }, peak]) => (Object.hasOwn(asked, name) ? [] : [[name, peak]])),
  );
  const capacities = { ...settings.capacities, ...Object.fromEntries(board.facts.capacities), ...raised, ...asked };
  const scenario = normaliseScenario({ ...settings, capacities, rules }) as ScenarioV2;
  const model = given.under(scenario);
  const slots = board.works.flatMap(({ work, place }) => {
    const { id, isFinished } = at(model.net.places, place);
    return isFinished || model.script.parked.has(id) ? [] : work.slot;
  });
  const from = { ...board, facts: { ...board.facts, capacities: [] } };
  const past = withCapacities(batches, recording, model);
  const streams = streamProgress(model, observation.submissions);
  const names = new Set(model.net.stations.map(({ name }) => name));
  const elsewhere = observation.dispatches.filter(({ workstation }) => !names.has(workstation));
  const otherCost = sum(elsewhere.map(({ response }) => (response && usageIn(response).cost) ?? 0));
  return {
    outset: { otherCost, factory, scenario, limits, stations, from, past, streams, slots },
    model,
    fits,
    raised,
  };
}
