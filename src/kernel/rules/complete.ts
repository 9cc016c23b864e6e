import { known, mix, pathText } from "../../common";
import { areScheduled } from "../../events";
import {
  type BatchTemplate,
  expandTemplate,
  readHostedBatch,
  type ScenarioOutcome,
  type Station,
  TIMED_OUT,
  type Verdict,
  verdictOf,
} from "../../model";
import type { Dispatch } from "../ledger/rows";
import { outcomeOf, usageOf } from "../outcome";
import type { Running, World } from "../world";
import { admitRequest } from "./admit";
import { checkRequest, ORIGINS, submitScripted } from "./requests";
import { historyAfter, route } from "./route";
import { returnTimeWork } from "./time-work";

/** Making a batch this large could itself fill the heap, so the board's limit is asked first. */
const LARGE_BATCH = 10_000;
/** Two counted items multiply into relations. Past this many, each needs about the room of a Work. */
const MANY_RELATIONS = 100_000;

/** A batch of more than `most` Work will be turned down, and needs no room. */
export function expand(
  world: World,
  template: BatchTemplate,
  { inputs }: Dispatch,
  drawSeed: number,
  most = Infinity,
): unknown {
  return expandTemplate(template, {
    lead: known(inputs[0]).work.name,
    drawSeed,
    nextNumber: () => ++world.counters.templateNumber,
    reserve(workCount, relationCount) {
      const size = Math.max(workCount, relationCount > MANY_RELATIONS ? relationCount : 0);
      if (size >= LARGE_BATCH && workCount <= most) world.checkRoom(size - inputs.length);
    },
  });
}

/** Admits an accepted dispatch's emitted batch. Gives how many Work that was, or why it fails the dispatch. */
function emit(
  world: World,
  dispatch: Dispatch,
  station: Station,
  verdict: Verdict,
  spawn: BatchTemplate | undefined,
): number | string {
  const origin = mix(dispatch.drawSeed, ORIGINS.spawn);
  const batch = spawn ? expand(world, spawn, dispatch, origin, station.maxEmitted) : verdict.request;
  if (batch === undefined) return 0;
  const { plan, issues: [issue] = [] } = checkRequest(world, readHostedBatch(batch));
  if (issue) return `the emitted batch is invalid: ${pathText(issue.path)}: ${issue.message}`;
  if (!plan) return 0;
  if (plan.items.length > (station.maxEmitted ?? Infinity)) {
    return `the emitted batch holds ${plan.items.length} Work, and the limit is ${station.maxEmittedText}`;
  }
  const emitter = {
    lead: known(dispatch.inputs[0]),
    dispatch: dispatch.number,
    station: station.name,
  };
  return admitRequest(world, plan, { origin, emitter, isScheduled: areScheduled(dispatch.inputs) }).length;
}

/** A dispatch whose inputs go back to their places also gives back its count marker and its time Work. */
export function giveBack(world: World, { inputs, marker }: Dispatch, station: Station, verdict: Verdict): void {
  world.families.returnMarker(station, inputs, marker);
  const time = inputs[station.inputs.length];
  if (time) returnTimeWork(world, station, { ...time, ...historyAfter(world, station, inputs, verdict) });
}

function scriptedVerdict({ model: { script } }: World, { own, rule, outcome }: Dispatch, station: Station): Verdict {
  return own ? verdictOf(own, station) : script.verdict(station, known(script.rules[rule]), outcome);
}

/** Ends a dispatch with its scripted outcome, or with the host's `decision`, or a search's with what that `emits`. */
export function completeDispatch(
  world: World,
  running: Running,
  decision?: Verdict,
  emits?: Pick<ScenarioOutcome, "spawn" | "submit">,
): void {
  const { dispatch } = running;
  const { script } = world.model;
  const station = world.model.stationFor(dispatch);
  const outcome = outcomeOf(script, dispatch);
  const { authored, path } = outcome;
  let verdict = decision ?? (dispatch.isTimedOut ? TIMED_OUT : scriptedVerdict(world, dispatch, station));
  const { spawn, submit } = emits ?? authored;
  const firstEntry = world.counters.entries;
  world.endDispatch(running);

  if (verdict.result === "accepted") {
    const emitted = emit(world, dispatch, station, verdict, spawn);
    if (typeof emitted === "string")
      verdict = {
        result: "failed",
        output: verdict.output,
        feedback: verdict.feedback,
        error: emitted,
        isOverruled: true,
      };
    else if (station.inputs.length > 0)
      world.families.leaveMarker(known(dispatch.inputs[0]).work.slot, station.index, emitted);
  }
  if (submit) {
    const origin = mix(dispatch.drawSeed, ORIGINS.submit);
    const batch = expand(world, submit, dispatch, origin);
    if (batch !== undefined)
      submitScripted(world, readHostedBatch(batch), origin, [...path, "submit"], areScheduled(dispatch.inputs));
  }
  if (verdict.failure?.family === "throttle") world.gates.pause(station, world.counters.nowMs);
  if (verdict.failure && verdict.failure.family !== "terminal") giveBack(world, dispatch, station, verdict);
  route(world, dispatch, verdict, usageOf(outcome, dispatch, station), firstEntry);
}
