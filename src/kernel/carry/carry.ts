import { at, deepFreeze, type Issue, quote } from "../../common";
import type { Token } from "../../events";
import { countOf, type Model, type Net, type Quota, type ScenarioOutcome, tallyEntries } from "../../model";
import { cursorKey, partsOfCursorKey } from "../cursor-key";
import { countsChildren, markingStations } from "../families";
import type { Dispatch, RunState } from "../ledger/rows";
import { outcomeOf, tokensOf, usageOf } from "../outcome";
import { keyOfSource } from "../timetable";
import { pairedBy, Renaming } from "./names";
import { sourcesAfter } from "./sources";

type Facts = RunState["facts"];

export type Carried = { state: RunState; issues?: undefined } | { state?: undefined; issues: Issue[] };

/** Work that has failed more often than the new Factory allows stays where it is, until its next failure. */
function spared(token: Token, { stations, places }: Net): Token {
  if (token.failures.length === 0 || places[token.place]?.isFinished) return token;
  const failures = tallyEntries(token.failures)
    .map(([station, count]) => [station, Math.min(count, at(stations, station).maxRetries - 1)])
    .filter(([, count]) => count !== 0);
  return { ...token, failures: failures.flat() };
}

/** The outcome with its draws made, to be kept where the scenario no longer has it. */
function settledOutcome(model: Model, dispatch: Dispatch): ScenarioOutcome {
  const outcome = outcomeOf(model.script, dispatch);
  const { duration: _, weight: __, ...fixed }: ScenarioOutcome & { weight?: number } = outcome.authored;
  const tokens = tokensOf(outcome, dispatch);
  const { cost } = usageOf(outcome, dispatch, model.stationFor(dispatch));
  return deepFreeze({ ...fixed, ...(tokens && { tokens }), ...(cost !== undefined && { cost }) });
}

/** It ends when, how and at what cost it would have, and its Work takes the new Factory's routes. */
function carryDispatch(names: Renaming, dispatch: Dispatch, works: ReadonlyMap<number, Token>): Dispatch[] {
  const { from, to } = names;
  const before = at(from.net.stations, dispatch.station);
  const station = names.station(dispatch.station);
  const isAlike =
    station?.kind === before.kind &&
    station.schedule?.kind === before.schedule?.kind &&
    `${station.inputs.map(({ index }) => index)}` === `${before.inputs.map(({ index }) => names.place(index))}`;
  if (!isAlike) {
    const lack = station ? "changes the inputs, the kind or the schedule of" : "has no workstation";
    names.orphan(`The new Factory ${lack} ${quote(before.name)}, where Work is running`, at(dispatch.inputs, 0));
    return [];
  }
  const text = JSON.stringify(outcomeOf(from.script, dispatch).authored);
  const rule = at(to.script.stationRules, station.index).find(
    ({ rule }) => rule.index === dispatch.rule && JSON.stringify(rule.outcomes[dispatch.outcome]?.authored) === text,
  );
  const inputs = dispatch.inputs.map((token) => works.get(token.work.slot) ?? names.token(token));
  const [paid, asked] = [from.stationFor(dispatch).price, to.stationFor({ station: station.index, inputs }).price];
  const isRepriced = paid !== undefined && (paid.input !== asked?.input || paid.output !== asked.output);
  return [
    {
      ...dispatch,
      station: station.index,
      inputs,
      ...((!rule || isRepriced) && { rule: 0, outcome: 0, own: settledOutcome(from, dispatch) }),
    },
  ];
}

function cursorsAfter({ from, to }: Renaming, cursors: Facts["cursors"]): Facts["cursors"] {
  const rules = pairedBy(from.script.rules, to.script.rules, ({ salt }) => salt);
  return cursors.flatMap(([key, uses]) => {
    const [index, scope, slots] = partsOfCursorKey(key);
    const rule = rules[index];
    return rule === undefined ? [] : [[cursorKey(rule, scope, slots), uses] as const];
  });
}

/** By parent, among those on the board. */
function childCounts(works: ReadonlyMap<number, Token>, isCounted: (child: Token) => boolean): Map<number, number> {
  const counts = new Map<number, number>();
  for (const token of works.values()) {
    const parent = token.work.parent?.slot ?? -1;
    if (works.has(parent) && isCounted(token)) counts.set(parent, (counts.get(parent) ?? 0) + 1);
  }
  return counts;
}

/** Children are counted only while a guard looks at them. For the first such guard, the board must do. */
function familiesAfter({ from, to }: Renaming, facts: Facts, works: ReadonlyMap<number, Token>): Facts["families"] {
  if (countsChildren(from.net) || !countsChildren(to.net)) return facts.families;
  const families = new Map(facts.families);
  return [...childCounts(works, () => true)].map(([parent, admitted]) => [
    `${parent}`,
    { admitted, latestNamesake: families.get(`${parent}`)?.latestNamesake },
  ]);
}

/** Likewise, Work that has been through a station that a guard now names gets a marker for the children that it has. */
function markersAfter(names: Renaming, facts: Facts, works: ReadonlyMap<number, Token>): Facts["markers"] {
  const markers = new Map(
    facts.markers.flatMap(([key, unused]) => {
      const [parent, index] = key.split(":");
      const station = names.station(Number(index));
      return station ? [[`${parent}:${station.index}`, unused] as const] : [];
    }),
  );
  const marked = new Set([...markingStations(names.from.net)].map((index) => names.station(index)?.index));
  for (const station of markingStations(names.to.net)) {
    if (marked.has(station)) continue;
    const emitted = childCounts(works, ({ work }) => work.isAdmitted);
    for (const [slot, { visits }] of works) {
      if (countOf(visits, station) > 0) markers.set(`${slot}:${station}`, [emitted.get(slot) ?? 0, 1]);
    }
  }
  return [...markers];
}

function renumbered<Value>(rows: readonly (readonly [string, Value])[], indexes: readonly (number | undefined)[]) {
  return rows.flatMap(([key, value]) => {
    const index = indexes[Number(key)];
    return index === undefined ? [] : [[`${index}`, value] as const];
  });
}

function pausesAfter({ from, to }: Renaming, pauses: Facts["pauses"]): Facts["pauses"] {
  const [before = [], after = []] = [from, to].map(({ net }) => net.factory.guards);
  const guards = pairedBy(before, after, ({ modelProvider, model }) => JSON.stringify([modelProvider, model]));
  return renumbered(pauses, guards);
}

/** What is used of it stays used, however much it now allows. */
function quotaKey({ worker, model, perMs, measure }: Quota): string {
  return JSON.stringify([worker, model, perMs, measure]);
}

function factsAfter(names: Renaming, { facts, counters }: RunState, works: ReadonlyMap<number, Token>): Facts {
  const before = facts.sources.map(([, source]) => source);
  // A run that has not started plans its sources when it does.
  const sources = counters.ticks > 0 ? sourcesAfter(names, before, { works: [...works.values()], counters }) : [];
  return {
    ...facts,
    cursors: cursorsAfter(names, facts.cursors),
    families: familiesAfter(names, facts, works),
    markers: markersAfter(names, facts, works),
    sources: sources.map((source) => [keyOfSource(source), source]),
    firings: facts.firings.flatMap(([key, firing]) => {
      const station = names.station(firing.station);
      if (station?.schedule?.kind !== "time") return [];
      return [[key, { ...firing, station: station.index, token: names.token(firing.token) }] as const];
    }),
    pauses: pausesAfter(names, facts.pauses),
    quotas: renumbered(facts.quotas, pairedBy(names.from.net.quotas, names.to.net.quotas, quotaKey)),
    capacities: facts.capacities.filter(([name]) => names.to.net.pools.some((pool) => pool.name === name)),
  };
}

/**
 * A board of one Model as a board of another. Places, stations, rules and arrivals are matched by name. `to` must have
 * the ids of `from`. It is refused if any Work would have nowhere to be, and `state` is never changed.
 */
export function carryState(state: RunState, from: Model, to: Model): Carried {
  if (from.script.startEpochMs !== to.script.startEpochMs) {
    const message = "The run has begun, so its startAt must stay as it was.";
    return { issues: [{ code: "invalid_start_at", path: ["scenario", "startAt"], message }] };
  }
  const names = new Renaming(from, to);
  const before = new Map(state.works.map((token) => [token.work.slot, token]));
  const works = new Map(state.works.map((token) => [token.work.slot, spared(names.token(token), to.net)]));
  for (const token of state.works) {
    for (const dependency of token.work.dependsOn ?? [])
      names.checkDependency(token, dependency, before.get(dependency.id));
  }
  const { nowMs } = state.counters;
  const dispatches = state.dispatches
    .flatMap((dispatch) => carryDispatch(names, dispatch, works))
    // A session's clock may have passed its `until`, and left this undone.
    .map((dispatch) => ((dispatch.dueMs ?? nowMs) < nowMs ? { ...dispatch, dueMs: nowMs } : dispatch));
  const { issues } = names;
  if (issues.length > 0) return { issues };
  return { state: { ...state, works: [...works.values()], dispatches, facts: factsAfter(names, state, works) } };
}
