import { validateCheckpoint } from "../../../schema/generated/checkpoint.js";
import { at, type JsonObject, LATEST_TIME_MS, type Path, violationsOf } from "../../common";
import { checkScenario, type Model, placeholdersIn, SCENARIO_V2, type ScenarioOutcome } from "../../model";
import { each, Flaw, need, under } from "./checks";
import type { CountersV1, StateV1, WorkV1 } from "./v1";

/** Passes a value that is absent: the schema says which must be there. */
type Check<Value = number> = (value: Value | undefined, ...path: Path) => void;

/** `what` says where the bound comes from. */
function below(end: number, what: string, least = 0): Check {
  const wanted = `be ${what}, at least ${least} and below ${end}`;
  return (value, ...path) => need(value === undefined || (value >= least && value < end), wanted, ...path);
}

function unique<Value>(check?: Check<Value>, wanted = "not repeat"): Check<Value> {
  const seen = new Set();
  return (value, ...path) => {
    check?.(value, ...path);
    need(seen.size < seen.add(value).size, wanted, ...path);
  };
}

function isSettled(outcome: ScenarioOutcome): boolean {
  const { issues } = checkScenario(
    { schemaVersion: SCENARIO_V2, unmatched: { behavior: "outcome", outcome } },
    undefined,
  );
  return (
    issues.length === 0 && outcome.duration === undefined && Object.values(outcome.tokens ?? {}).every(Number.isInteger)
  );
}

/** What a schema cannot say. The checks run in the order written, so each may rely on those before it. */
function checkState(state: StateV1, nowMs: number, model: Model): void {
  const { net, script, ids } = model;
  const checkedArguments = new Set<string>();
  const { counters, dispatches, sources } = state;
  const namedSlots = new Map(state.namedIds);
  const board = new Map<number | undefined, WorkV1>();
  const counted = (name: keyof CountersV1): Check => below(counters[name], `within counters.${name}`);
  const slot = counted("slots");
  const entry = counted("entries");
  const request = counted("requests");
  const place = below(net.places.length, "a place's index");
  const station = below(net.stations.length, "a workstation's index");
  const rule = below(script.rules.length, "a rule's index");
  const past = below(nowMs + 1, "a time that has come");
  // A session's clock may pass the `until`, and leave what was due after it undone.
  const earliestDueMs = Math.min(nowMs, (script.untilMs ?? nowMs) + 1);
  const dispatchDue = below(LATEST_TIME_MS - script.startEpochMs + 1, "a time to come", earliestDueMs);
  const onBoard: Check = (value, ...path) => need(board.has(value), "be the slot of a Work on the board", ...path);
  const [ownSlot, ownEntry, ownNumber] = [unique(slot), unique(entry), unique(counted("dispatches"))];
  const [ownId, ownSource, held] = [unique(), unique(), unique(onBoard, "not be held twice")];

  function checkWork(work: WorkV1, isTime: boolean): void {
    ownSlot(work.slot, "slot");
    request(ids.numberIn("request", work.requestId), "requestId");
    need(isTime === (work.place === undefined), isTime ? "not be there" : "be there", "place");
    place(work.place, "place");
    ownEntry(work.entry, "entry");
    for (const key of ["queuedMs", "firstDoneMs"] as const) past(work[key], key);
    for (const key of ["root", "parent"] as const) slot(work[key]?.[0], key, 0);
    for (const key of ["visits", "failures"] as const) each(key, work[key], ([index]) => station(index, 0));
    each("dependsOn", work.dependsOn, ([target]) => slot(target, 0));
    station(work.timer?.[0], "timer", 0);
    slot(work.timer?.[1], "timer", 1);
    entry(work.via?.[0], "via", 0);
    station(work.via?.[1], "via", 1);
    if (!work.args || checkedArguments.has(JSON.stringify(work.args))) return;
    need(!isTime && model.readArguments(work.args).issues.length === 0, "be arguments of the Factory", "args");
    checkedArguments.add(JSON.stringify(work.args));
  }

  each("namedIds", state.namedIds, ([id, named]) => {
    ownId(id, 0);
    slot(named, 1);
  });
  each("works", state.works, (work) => {
    checkWork(work, false);
    need((ids.numberIn("work", work.workId) ?? namedSlots.get(work.workId)) === work.slot, "have the id of its slot");
    board.set(work.slot, work);
  });
  // Pools are not checked: under other rules a dispatch took fewer. They stay overdrawn until enough have ended.
  each("dispatches", dispatches, ({ time, ...stored }) => {
    ownNumber(stored.number, "number");
    station(stored.station, "station");
    each("inputs", stored.inputs, held);
    if (time) under(["time"], () => checkWork(time, true));
    past(stored.startedMs, "startedMs");
    dispatchDue(stored.dueMs, "dueMs");
    const { index, kind, inputs, schedule, definition } = at(net.stations, stored.station);
    const places = stored.inputs.map((input) => board.get(input)?.place);
    const isTimed = schedule ? schedule.kind === "time" && time : !time;
    need(isTimed && `${places}` === `${inputs.map(({ index }) => index)}`, "hold the inputs of its workstation");
    // An argument may have named another worker, and a sensitive one is not there to say which.
    const hasLanes = placeholdersIn(definition.worker).length > 0;
    const used = hasLanes
      ? script.rules[stored.rule]
      : at(script.stationRules, index).find(({ rule }) => rule.index === stored.rule)?.rule;
    if (stored.own) need(isSettled(stored.own), "be an outcome with no draws", "own");
    const outcome = stored.own ?? used?.outcomes[stored.outcome]?.authored;
    need(outcome && kind !== "logical", "have a rule and an outcome of its workstation");
    need((outcome.result === "pending") === (stored.dueMs === undefined), "have a dueMs unless pending");
  });
  each("cursors", state.cursors, ([index, , slots]) => {
    rule(index, 0);
    each(2, slots, slot);
  });
  each("families", state.families, ({ parent, latestNamesake }) => {
    onBoard(parent, "parent");
    slot(latestNamesake, "latestNamesake");
  });
  each("markers", state.markers, ([parent, index]) => {
    slot(parent, 0);
    station(index, 1);
  });
  each("sources", sources, ({ kind, index, dueMs, count, timer }) => {
    need(dueMs >= earliestDueMs, `be a time to come, at least ${earliestDueMs}`, "dueMs");
    if (timer) onBoard(timer.controller, "timer", "controller");
    slot(timer?.open, "timer", "open");
    const schedule = script.untilMs === undefined ? undefined : net.stations[index]?.schedule;
    const isKnown = timer
      ? kind === "timer" && schedule?.kind === "controller"
      : kind === "arrival"
        ? count < (script.arrivals[index]?.count ?? 0)
        : kind === "schedule" && schedule?.kind === "time";
    need(isKnown, "be an arrival or a schedule of the inputs");
    ownSource(`${[kind, index, timer?.controller]}`);
  });
  each("firings", state.firings, ([index, , , time]) => {
    under([3], () => checkWork(time, true));
    need(net.stations[index]?.schedule?.kind === "time", "be of a workstation with a schedule");
  });
  each("pauses", state.pauses, ([index]) => need(net.factory.guards?.[index], "be a Factory guard's index", 0));
  each("capacities", state.capacities, ([name]) =>
    need(
      net.pools.some((pool) => pool.name === name),
      "be a pool",
      0,
    ),
  );
  each("quotas", state.quotas, ([index]) => need(net.quotas[index], "be a quota's index", 0));
  each("unroutable", state.unroutable, ([work]) => slot(work, 0));
  each("refusals", state.refusals, ([atMs]) => past(atMs, 0));

  const { ticks, events, slots, submittedWork, completedDispatches } = counters;
  // A run that a limit stopped before its first batch starts afresh.
  const isInStep = ticks > 0 ? ticks <= events : events + slots + nowMs + sources.length === 0;
  // Logical moves take dispatch numbers too, and count as neither running nor completed.
  const isCounted = completedDispatches + dispatches.length <= counters.dispatches;
  need(
    isInStep && isCounted && (state.attemptEvents ?? 0) <= events && submittedWork <= slots,
    "have counters that agree",
  );
}

/** Throws a `Flaw` unless a kernel for `model` can be built from the state and the time in `body`. */
export function validateBody(body: JsonObject, model: Model): void {
  const [violation] = violationsOf(validateCheckpoint, body);
  if (violation) throw new Flaw(violation.message, violation.path);
  const nowMs = body.virtualElapsedMs as number;
  below(LATEST_TIME_MS - model.script.startEpochMs + 1, "a time")(nowMs, "virtualElapsedMs");
  under(["state"], () => checkState(body.state as StateV1, nowMs, model));
}
