import { getOrAdd, known } from "../../common";
import { NO_PLACE, newWork, type Token } from "../../events";
import {
  EMPTY_TALLY,
  type FactoryEmulatorScenarioIssue,
  type OwnArguments,
  secretNamesOf,
  storedArguments,
  type Tally,
  tallyEntries,
} from "../../model";
import { cursorKey, partsOfCursorKey } from "../cursor-key";
import type { RunState, Source } from "../ledger/rows";
import { sourceKey } from "../timetable";
import { COUNTERS_V1, type CountersV1, type CountsV1, type SourceV1, type StateV1, type WorkV1 } from "./v1";

// Every field is named, and no row is spread, so that nothing added to a row can slip into the stored form.

/** The keys of the kernel's tables are numbers with marks between them. */
function numbersIn(key: string): [number, number] {
  return (key.match(/\d+/g) ?? []).map(Number) as [number, number];
}

function encodeTally(tally: Tally): CountsV1 | undefined {
  return tally.length > 0 ? tallyEntries(tally) : undefined;
}

/** Time Work, what has its trace, and a timer's Work. Only the exceptions are stored. */
function looksScheduled({ traceId, timer }: { traceId: string; timer?: unknown }): boolean {
  return timer !== undefined || traceId.startsWith("trace-request-time-");
}

function encodeWork(token: Token): WorkV1 {
  const { work } = token;
  const secretArgs = work.args && secretNamesOf(work.args);
  return {
    slot: work.slot,
    workId: work.workId,
    name: work.name,
    traceId: work.traceId,
    requestId: token.requestId,
    place: token.place === NO_PLACE ? undefined : token.place,
    entry: token.entry,
    queuedMs: token.queuedMs,
    origin: work.origin,
    root: work.isAdmitted ? undefined : [work.rootSlot, work.rootWorkId],
    parent: work.parent && [work.parent.slot, work.parent.workId],
    parentLabel: work.parentLabel,
    isScheduled: work.isScheduled === looksScheduled(work) ? undefined : work.isScheduled,
    dependsOn: work.dependsOn?.map(({ id, workId, name, requiredState }) => [id, workId, name, requiredState]),
    timer: work.timer === undefined ? undefined : numbersIn(work.timer),
    args: work.args && Object.keys(work.args).length > 0 ? work.args : undefined,
    secretArgs: secretArgs?.length ? secretArgs : undefined,
    payload: token.payload,
    content: token.content,
    tags: work.tags,
    runtimeTags: token.runtimeTags,
    visits: encodeTally(token.visits),
    failures: encodeTally(token.failures),
    firstDoneMs: token.firstDoneMs,
    via: token.viaEntry === undefined ? undefined : [token.viaEntry, token.viaStation ?? 0, token.viaRoute ?? 0],
  };
}

/** Work with equal arguments shares one object, for which its stations are compiled once. */
function decodeWork(stored: WorkV1, shared = new Map<string, OwnArguments>()): Token {
  const { slot, workId, root, parent, args, secretArgs } = stored;
  return {
    work: Object.assign(newWork(slot, workId, stored.name, stored.traceId, stored.origin), {
      rootSlot: root?.[0] ?? slot,
      rootWorkId: root?.[1] ?? workId,
      isAdmitted: !root,
      parent: parent && { slot: parent[0], workId: parent[1] },
      parentLabel: stored.parentLabel,
      isScheduled: stored.isScheduled ?? looksScheduled(stored),
      dependsOn: stored.dependsOn?.map(([id, workId, name, requiredState]) => ({ id, workId, name, requiredState })),
      tags: stored.tags,
      args:
        (args ?? secretArgs) &&
        getOrAdd(shared, JSON.stringify([args, secretArgs]), () => storedArguments(args ?? {}, secretArgs ?? [])),
      timer: stored.timer && sourceKey("timer", ...stored.timer),
    }),
    entry: stored.entry,
    place: stored.place ?? NO_PLACE,
    requestId: stored.requestId,
    payload: stored.payload,
    content: stored.content,
    runtimeTags: stored.runtimeTags,
    visits: stored.visits?.flat() ?? EMPTY_TALLY,
    failures: stored.failures?.flat() ?? EMPTY_TALLY,
    queuedMs: stored.queuedMs,
    firstDoneMs: stored.firstDoneMs,
    viaEntry: stored.via?.[0],
    viaStation: stored.via?.[1],
    viaRoute: stored.via?.[2],
  };
}

function copySource({ kind, index, dueMs, count, timer }: SourceV1): Source & SourceV1 {
  return {
    kind,
    index,
    dueMs,
    count,
    timer: timer && { controller: timer.controller, open: timer.open, failures: timer.failures },
  };
}

/** The clock is left out: it stands in the checkpoint itself. */
export function encodeState({ counters, works, dispatches, facts }: RunState): StateV1 {
  return {
    counters: Object.fromEntries(COUNTERS_V1.map((name) => [name, counters[name]])) as CountersV1,
    isClosed: counters.isClosed,
    attemptEvents: counters.attemptEvents || undefined,
    revision: counters.revision || undefined,
    status: counters.status === "RUNNING" ? undefined : counters.status,
    capacities: facts.capacities.length > 0 ? facts.capacities : undefined,
    quotas:
      facts.quotas.length > 0
        ? facts.quotas.map(([key, use]) => [Number(key), use.endMs, use.used, use.hasThrottled])
        : undefined,
    works: works.map(encodeWork),
    dispatches: dispatches.map(
      ({ number, station, inputs, startedMs, dueMs, rule, outcome, drawSeed, isTimedOut, marker, own }) => ({
        number,
        station,
        startedMs,
        dueMs,
        rule,
        outcome,
        luck: drawSeed,
        isTimedOut,
        marker,
        own,
        inputs: inputs.filter(({ place }) => place !== NO_PLACE).map(({ work }) => work.slot),
        time: inputs.filter(({ place }) => place === NO_PLACE).map(encodeWork)[0],
      }),
    ),
    cursors: facts.cursors.map(([key, uses]) => [...partsOfCursorKey(key), uses]),
    families: facts.families.map(([key, { admitted, latestNamesake }]) => ({
      parent: Number(key),
      admitted,
      latestNamesake,
    })),
    markers: facts.markers.map(([key, unused]) => [...numbersIn(key), tallyEntries(unused)]),
    namedIds: facts.namedIds,
    requestIds: facts.requestIds.map(([key]) => key),
    retiredNames: facts.retiredNames.map(([key]) => key),
    sources: facts.sources.map(([, source]) => copySource(source)),
    firings: facts.firings.map(([, row]) => [row.station, row.dueMs, row.expiresMs, encodeWork(row.token)]),
    pauses: facts.pauses.map(([key, untilMs]) => [Number(key), untilMs]),
    unroutable: facts.unroutable.map(([key, row]) => [
      Number(key),
      row.workId,
      row.name,
      row.workType,
      row.state,
      row.detail,
    ]),
    refusals: facts.refusals.map(([, { atMs, issues }]) => [
      atMs,
      (issues as readonly FactoryEmulatorScenarioIssue[]).map(({ code, path, message, category }) => [
        code,
        path,
        message,
        category,
      ]),
    ]),
  };
}

/** `state` must have been validated. */
export function decodeState(state: StateV1, nowMs: number): RunState {
  const args = new Map<string, OwnArguments>();
  const works = new Map(state.works.map((work) => [work.slot, decodeWork(work, args)]));
  const { isClosed, attemptEvents = 0, revision = 0, status = "RUNNING", capacities = [] } = state;
  return {
    counters: { nowMs, ...state.counters, isClosed, attemptEvents, revision, status },
    works: [...works.values()],
    dispatches: state.dispatches.map(
      ({ number, station, inputs, startedMs, dueMs, rule, outcome, luck, isTimedOut, marker, own, time }) => ({
        number,
        station,
        inputs: [...inputs.map((slot) => known(works.get(slot))), ...(time ? [decodeWork(time)] : [])],
        startedMs,
        dueMs,
        rule,
        outcome,
        drawSeed: luck,
        isTimedOut,
        marker,
        ...(own && { own }),
      }),
    ),
    facts: {
      capacities,
      quotas: (state.quotas ?? []).map(([key, endMs, used, hasThrottled]) => [`${key}`, { endMs, used, hasThrottled }]),
      cursors: state.cursors.map(([rule, scope, slots, uses]) => [cursorKey(rule, scope, slots), uses]),
      families: state.families.map(({ parent, admitted, latestNamesake }) => [
        `${parent}`,
        { admitted, latestNamesake },
      ]),
      markers: state.markers.map(([parent, station, unused]) => [`${parent}:${station}`, unused.flat()]),
      namedIds: state.namedIds,
      requestIds: state.requestIds.map((key) => [key, true]),
      retiredNames: state.retiredNames.map((key) => [key, true]),
      sources: state.sources.map((source) => [
        sourceKey(source.kind, source.index, source.timer?.controller),
        copySource(source),
      ]),
      firings: state.firings.map(([station, dueMs, expiresMs, time]) => [
        `${time.entry}`,
        { station, token: decodeWork(time), dueMs, expiresMs },
      ]),
      pauses: state.pauses.map(([throttle, untilMs]) => [`${throttle}`, untilMs]),
      unroutable: state.unroutable.map(([slot, workId, name, workType, state, detail]) => [
        `${slot}`,
        { workId, name, workType, state, reason: "unroutable", detail },
      ]),
      refusals: state.refusals.map(([atMs, issues], index) => [
        `${index}`,
        { atMs, issues: issues.map(([code, path, message, category]) => ({ category, code, path, message })) },
      ]),
    },
  };
}
