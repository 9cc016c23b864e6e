import { at, isObject, LATEST_TIME_MS } from "../../common";
import type { Model } from "../../model";
import { anything, below, type Check, checkUnder, flag, list, need, optional, row, text, unique } from "./checks";
import { COUNTERS_V1, type CountersV1, type DispatchV1, type SourceV1, type StateV1, type WorkV1 } from "./v1";

/** The board is an array by slot, so even an empty one costs time and memory for each Work that there ever was. */
const MOST_SLOTS = 50_000_000;

/** Small enough to add to, and to turn into a date. */
const count = below(1e15, "a whole number");
const hash = below(2 ** 31, "a hash", -(2 ** 31));
const tags = optional((value) => {
  need(isObject(value), "be an object");
  for (const key in value) checkUnder(key, text, value[key]);
});

const checkCounters = row<CountersV1>({
  ...(Object.fromEntries(COUNTERS_V1.map((name) => [name, count])) as Record<keyof CountersV1, Check>),
  slots: below(MOST_SLOTS + 1, "a count of Work"),
});

/** The checks run in the order written, so each may rely on those before it. */
function stateCheck({ net, script, ids }: Model, counters: CountersV1, nowMs: number): Check {
  const counted = (name: keyof CountersV1): Check => below(counters[name], `within counters.${name}`);
  const slot = counted("slots");
  const entry = counted("entries");
  const station = below(net.stations.length, "a workstation's index");
  const rule = below(script.rules.length, "a rule's index");
  const past = below(nowMs + 1, "a time that has come");
  // A session's clock may pass the `until`, and leave what was due after it undone.
  const earliestDueMs = Math.min(nowMs, (script.untilMs ?? nowMs) + 1);
  const due = below(1e15, "a time to come", earliestDueMs);
  const relative = optional(row([slot, text]));
  const tally = (key: Check): Check => list(row([key, count]));
  const scheduleOf = (index: number) => net.stations[index]?.schedule;

  const namedSlots = new Map<string, number>();
  const board = new Map<number, WorkV1>();
  const sourceKey = unique(anything);
  const onBoard: Check = (value) => need(board.has(value as number), "be the slot of a Work on the board");

  const workParts = {
    slot: unique(slot),
    workId: text,
    name: text,
    traceId: text,
    requestId: (value: unknown) => {
      text(value);
      optional(counted("requests"))(ids.numberIn("request", value as string));
    },
    place: below(net.places.length, "a place's index"),
    entry: unique(entry),
    queuedMs: past,
    origin: hash,
    root: relative,
    parent: relative,
    parentLabel: optional(text),
    dependsOn: optional(list(row([slot, text, text, text]), 1)),
    timer: optional(row([station, slot])),
    payload: anything,
    content: optional(list(anything)),
    tags,
    runtimeTags: tags,
    visits: optional(tally(station)),
    failures: optional(tally(station)),
    firstDoneMs: optional(past),
    via: optional(row([entry, station, count])),
  };
  const timeWork = row<WorkV1>({ ...workParts, place: (value) => need(value === undefined, "not be there") });
  const work = row<WorkV1>(workParts, (stored) => {
    const { workId, slot } = stored;
    need((ids.numberIn("work", workId) ?? namedSlots.get(workId)) === slot, "have the id of its slot");
    board.set(slot, stored);
  });

  const dispatch = row<DispatchV1>(
    {
      number: unique(counted("dispatches")),
      station,
      inputs: list(unique(onBoard, "not be held twice")),
      time: optional(timeWork),
      startedMs: past,
      dueMs: optional(below(LATEST_TIME_MS - script.startEpochMs + 1, "a time to come", earliestDueMs)),
      rule,
      outcome: count,
      luck: hash,
      isTimedOut: flag,
      marker: optional(count),
    },
    (stored) => {
      const { index, kind, inputs, schedule } = at(net.stations, stored.station);
      const places = stored.inputs.map((input) => board.get(input)?.place);
      const isTimed = schedule ? schedule.kind === "time" && stored.time : !stored.time;
      need(isTimed && `${places}` === `${inputs.map(({ index }) => index)}`, "hold the inputs of its workstation");
      const outcome = at(script.stationRules, index).find(({ rule }) => rule.index === stored.rule)?.rule.outcomes[
        stored.outcome
      ];
      need(outcome && kind !== "logical", "have a rule and an outcome of its workstation");
      need((outcome.authored.result === "pending") === (stored.dueMs === undefined), "have a dueMs unless pending");
      // Pools are not checked: under other rules a dispatch took fewer. They stay overdrawn until enough have ended.
    },
  );

  const source = row<SourceV1>(
    {
      kind: text,
      index: count,
      dueMs: due,
      count,
      timer: optional(row({ controller: onBoard, open: optional(slot), failures: count })),
    },
    ({ kind, index, count, timer }) => {
      const schedule = script.untilMs === undefined ? undefined : scheduleOf(index);
      const isKnown = timer
        ? kind === "timer" && schedule?.kind === "controller" && schedule.interval
        : kind === "arrival"
          ? count < (script.arrivals[index]?.count ?? 0)
          : kind === "schedule" && schedule?.kind === "time";
      need(isKnown, "be an arrival or a schedule of the inputs");
      sourceKey(`${[kind, index, timer?.controller]}`);
    },
  );

  return row<StateV1>(
    {
      counters: anything,
      isClosed: flag,
      namedIds: list(row<[string, number]>([unique(text), slot], (named) => namedSlots.set(...named))),
      works: list(work),
      dispatches: list(dispatch),
      cursors: list(
        row([rule, (scope) => need(/^"[rpl]"$/.test(JSON.stringify(scope)), "be r, p or l"), list(slot), count]),
      ),
      families: list(row({ parent: onBoard, admitted: count, latestNamesake: optional(slot) })),
      markers: list(row([slot, station, tally(count)])),
      requestIds: list(text),
      retiredNames: list(text),
      sources: list(source),
      firings: list(
        row<[number, number, number, WorkV1]>([station, count, count, timeWork], ([index]) =>
          need(scheduleOf(index)?.kind === "time", "be of a workstation with a schedule"),
        ),
      ),
      pauses: list(row([below(net.factory.guards?.length ?? 0, "a Factory guard's index"), count])),
      unroutable: list(row([slot, text, text, text, text, text])),
      refusals: list(row([past, list(row([text, list((key) => typeof key === "number" || text(key)), text, text]))])),
    },
    ({ dispatches, sources }) => {
      const { ticks, events, slots } = counters;
      // A run that a limit stopped before its first batch starts afresh.
      const isInStep = ticks > 0 ? ticks <= events : events + slots + nowMs + sources.length === 0;
      // Logical moves take dispatch numbers too, and count as neither running nor completed.
      need(
        isInStep &&
          counters.submittedWork <= slots &&
          counters.completedDispatches + dispatches.length <= counters.dispatches,
        "have counters that agree",
      );
    },
  );
}

/** Throws a `Flaw` unless a kernel for `model` can be built from the state and the time in `body`. */
export function validateBody(body: Record<string, unknown>, model: Model): void {
  const { virtualElapsedMs, state } = body;
  checkUnder("virtualElapsedMs", below(LATEST_TIME_MS - model.script.startEpochMs + 1, "a time"), virtualElapsedMs);
  checkUnder(
    "state",
    () => {
      need(isObject(state), "be an object");
      checkUnder("counters", checkCounters, state.counters);
      stateCheck(model, state.counters as CountersV1, virtualElapsedMs as number)(state);
    },
    state,
  );
}
