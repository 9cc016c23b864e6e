// Writes steps of the search as scenarios, for `run` to repeat.
import { addTo, at, known, spanText } from "../../../common";
import {
  type Arrival,
  DEFAULT_DURATION_MS,
  type ScenarioOutcome,
  type ScenarioRule,
  type ScenarioV2,
  type Station,
  type Submission,
  widerSelectors,
} from "../../../model";
import { initially, type StateSpace, type Step } from "./state-space";

/** What one instant of the search is stretched to. The shorter fit between more firings and within more deadlines. */
const UNITS_MS = [DEFAULT_DURATION_MS, 1_000, 1];
/** How long Work that keeps moving is watched. */
const UNITS_WATCHED = 60;

/** The search's clock counts instants. */
const instantOf = ({ next }: Step): number => next.board.counters.nowMs;

export function usesSchedules(steps: readonly Step[]): boolean {
  return steps.some(({ move }) => move.type === "tick" || (move.type === "pass" && move.firings.length > 0));
}

/** A time for each instant, such that each firing, tick and end of a pause falls where the steps have it. */
function timesOf(steps: readonly Step[], { model, setup }: StateSpace, unitMs: number): number[] {
  const { startEpochMs } = model.script;
  const times = [0];
  const firedMs = new Map<Station, number>();
  /** The instant at which each Work came, by slot, and at which each throttle was last hit. */
  const since = new Map<number | string, number>();
  // Waiting for a firing is put where nothing runs, since no dispatch may outlast its deadline.
  let idleFrom = setup.first.length > 0 ? 0 : undefined;
  let wasIdle = true;
  for (const step of steps) {
    const { move, changes, next } = step;
    const now = instantOf(step);
    if (times.length === now) {
      times.push(now === 1 && setup.first.length === 0 ? 0 : at(times, now - 1) + unitMs);
      if (wasIdle) idleFrom = now;
    }
    const notBefore = (ms: number): void => {
      times[now] = Math.max(at(times, now), ms);
      idleFrom = undefined;
    };
    if (move.type === "tick") {
      const { schedule } = at(model.net.stations, move.timer.index);
      const turns = move.timer.count + Number(!schedule?.triggerAtStart);
      const intervalMs = (schedule?.kind === "controller" && schedule.interval?.ms) || 0;
      notBefore(at(times, since.get(known(move.timer.timer).controller) ?? 0) + turns * intervalMs);
    }
    if (move.type === "lift") {
      const { pauseMs } = known(
        model.net.stations.flatMap(({ throttles }) => throttles).find(({ index }) => `${index}` === move.throttle),
      );
      notBefore(at(times, since.get(move.throttle) ?? 0) + pauseMs);
    }
    for (const station of move.type === "pass" ? move.firings : []) {
      const { schedule } = station;
      if (schedule?.kind !== "time") continue;
      const following = (ms: number): number => (schedule.next(startEpochMs + ms) ?? Infinity) - startEpochMs;
      const isAtStart = schedule.triggerAtStart && !firedMs.has(station) && at(times, now) === 0;
      const lastMs = firedMs.get(station) ?? 0;
      const afterMs = Math.max(lastMs, at(times, now) - 1);
      // An interval counts from the start, and an expression from any time.
      const gapMs = station.definition.cron?.every ? following(0) : undefined;
      const nominalMs = isAtStart ? 0 : gapMs ? (Math.floor(afterMs / gapMs) + 1) * gapMs : following(afterMs);
      if (nominalMs === Infinity) continue;
      const usedMs = nominalMs + (move.type === "pass" && move.haveWaited ? unitMs : 0);
      const waitMs = usedMs - at(times, now);
      for (let instant = idleFrom ?? now; instant <= now; instant++) times[instant] = at(times, instant) + waitMs;
      notBefore(usedMs + Math.ceil(Number(schedule.jitter.nanoseconds) / 1e6));
      firedMs.set(station, nominalMs);
    }
    if (move.type === "end" && move.outcome.fields.failure === "throttle") {
      for (const { index } of at(model.net.stations, move.dispatch.station).throttles) since.set(`${index}`, now);
    }
    for (const change of changes)
      if (change.type === "requested") for (const { work } of change.tokens) since.set(work.slot, now);
    wasIdle = next.board.dispatches.length === 0;
  }
  return times;
}

/** A scenario may hold no rule that an earlier one hides. */
function withoutShadowed(rules: readonly ScenarioRule[]): ScenarioRule[] {
  const earlier = new Set<string>();
  return rules.filter(({ selector }) => {
    const keys = widerSelectors(selector);
    return !keys.some((key) => earlier.has(key)) && earlier.add(at(keys, 0));
  });
}

/** A rule for each station, with the outcomes of its dispatches in the order of their starts. */
function rulesOf(
  steps: readonly Step[],
  space: StateSpace,
  times: readonly number[] | undefined,
  lasting: Step | undefined,
): ScenarioRule[] {
  const last = known(steps.at(-1)).next;
  const isWhole = last.board.dispatches.length === 0 && !lasting;
  const ends = new Map(
    steps.flatMap((step) =>
      step.move.type === "end" ? [[step.move.dispatch.number, { step, fields: step.move.outcome.fields }]] : [],
    ),
  );
  const byStation = new Map<Station, ScenarioOutcome[]>();
  for (const change of steps.flatMap(({ changes }) => changes)) {
    if (change.type !== "started") continue;
    const { number, station: index, startedMs } = change.dispatch;
    const station = space.station(index);
    if (station.kind === "logical") continue;
    const end = ends.get(known(number));
    const running = last.board.dispatches.find((dispatch) => dispatch.number === number);
    const fields = end?.fields ?? at(space.outcomes.of(known(running), last.board.dispatches, last.uses), 0).fields;
    const endMs =
      times &&
      (end
        ? at(times, instantOf(end.step))
        : known(times.at(-1)) + Math.min(DEFAULT_DURATION_MS, station.deadlineMs ?? Infinity));
    const durationMs = times && endMs !== undefined ? Math.ceil(endMs - at(times, startedMs)) : DEFAULT_DURATION_MS;
    addTo(
      byStation,
      station,
      durationMs === DEFAULT_DURATION_MS ? fields : { ...fields, duration: spanText(durationMs) },
    );
  }
  if (lasting?.move.type === "end")
    addTo(byStation, space.station(lasting.move.dispatch.station), lasting.move.outcome.fields);
  const scripted = [...byStation].flatMap(([{ name }, all]): ScenarioRule[] => {
    const texts = all.map((outcome) =>
      JSON.stringify({ result: outcome.failure || outcome.output ? undefined : "accepted", ...outcome }),
    );
    // The last outcome repeats.
    const outcomes = all.slice(0, texts.findLastIndex((text) => text !== texts.at(-1)) + 2);
    if ((isWhole || !space.setup.scenario.rules?.length) && texts.every((text) => text === '{"result":"accepted"}'))
      return [];
    return [{ selector: { workstation: name }, ...(outcomes.length > 1 && { cursor: { scope: "rule" } }), outcomes }];
  });
  return isWhole ? scripted : withoutShadowed([...scripted, ...(space.setup.scenario.rules ?? [])]);
}

function workOf(steps: readonly Step[], { setup }: StateSpace, times: readonly number[] | undefined): ScenarioV2 {
  const timed = steps.flatMap((step, index) => {
    const { move } = step;
    const requests =
      index === 0 ? setup.first : move.type === "deliver" ? at(at(setup.queues, move.queue), move.position) : [];
    return requests.map((submit): { ms: number; submit: Submission } => ({
      ms: times?.[instantOf(step)] ?? 0,
      submit,
    }));
  });
  const arrivals = timed.filter(({ ms }) => ms > 0).map(({ ms, submit }): Arrival => ({ at: spanText(ms), submit }));
  return {
    ...initially(timed.filter(({ ms }) => ms === 0).map(({ submit }) => submit)),
    ...(arrivals.length > 0 && { arrivals }),
  };
}

/**
 * Scenarios that may take these steps, the plainest first. Whether one does is for a run to show. With `hasHorizon`
 * its schedules are on. The outcome of `lasting` is given over and over.
 */
export function* scenariosOf(
  steps: readonly Step[],
  space: StateSpace,
  hasHorizon: boolean,
  lasting?: Step,
): Generator<ScenarioV2> {
  const { rules: _, unmatched, ...settings } = space.setup.scenario;
  const isMoving = known(steps.at(-1)).next.board.dispatches.length > 0;
  for (const unitMs of hasHorizon ? UNITS_MS : [undefined, ...UNITS_MS]) {
    const times = unitMs === undefined ? undefined : timesOf(steps, space, unitMs);
    const rules = rulesOf(steps, space, times, lasting);
    const untilMs = times && unitMs && known(times.at(-1)) + (isMoving ? UNITS_WATCHED * unitMs : 0);
    yield {
      ...settings,
      ...(hasHorizon && { until: spanText(untilMs || 1) }),
      ...workOf(steps, space, times),
      ...(rules.length > 0 && { rules }),
    };
  }
}
