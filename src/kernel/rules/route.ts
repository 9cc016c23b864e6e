import { known } from "../../common";
import { areScheduled, type DispatchStart, newWork, type Token, type Usage, type Work } from "../../events";
import { countOf, maxTally, type Route, type Station, type Verdict, withCount } from "../../model";
import type { World } from "../world";
import { cleanUp } from "./clean-up";

export function routesFor({ routes }: Station, { result, label, failure }: Verdict): readonly Route[] {
  if (failure) return failure.family === "terminal" ? routes.terminal : routes.requeued;
  return (label !== undefined && routes.labels.get(label)) || routes[result];
}

export function countsTowardsBreaker(station: Station, { result, failure, isOverruled }: Verdict): boolean {
  return result === "failed" && !isOverruled && (station.countsPlainFailures || failure !== undefined);
}

/** The first input's history and that of its consumed children, with this visit added. */
export function historyAfter(
  { visitCounter }: World,
  station: Station,
  inputs: readonly Token[],
  verdict: Verdict,
): Pick<Token, "visits" | "failures"> {
  const lead = known(inputs[0]);
  let { visits, failures } = lead;
  for (let slot = 1; slot < inputs.length; slot++) {
    const input = known(inputs[slot]);
    if (input.work.parent?.slot !== lead.work.slot) continue;
    visits = maxTally(visits, input.visits);
    failures = maxTally(failures, input.failures);
  }
  const counts = countsTowardsBreaker(station, verdict);
  return {
    visits: visitCounter.after(visits, station.index),
    failures: withCount(failures, station.index, counts ? countOf(failures, station.index) + 1 : 0),
  };
}

export function offspringOf(
  { counters, model }: World,
  { work: lead }: Token,
  station: Pick<Station, "preservesInput">,
  isScheduled = lead.isScheduled,
): Work {
  const slot = counters.slots++;
  const work = newWork(slot, model.ids.series.work.of(slot), lead.name, lead.traceId, lead.origin);
  work.rootSlot = lead.rootSlot;
  work.rootWorkId = lead.rootWorkId;
  work.isAdmitted = false;
  work.args = lead.args;
  work.isScheduled = isScheduled;
  work.parent = { slot: lead.slot, workId: lead.workId };
  if (station.preservesInput) work.tags = lead.tags;
  return work;
}

export function runtimeTagsAfter(
  before: Token["runtimeTags"],
  { result, output, feedback = "" }: Verdict,
): Token["runtimeTags"] {
  return {
    ...before,
    ...(output && { _last_output: output }),
    ...(result === "continued" && { continue_feedback: feedback }),
    ...(result === "rejected" && { _rejection_feedback: feedback }),
  };
}

function replacesPayload({ model }: World, station: Station, { result, output }: Verdict, { place }: Route): boolean {
  if (output === "" && !model.net.ruleSet.takesEmptyOutput) return false;
  if (output === undefined || station.preservesInput || station.kind === "approval") return false;
  return result !== "failed" && !(result === "rejected" && place.type === "FAILED");
}

export function listUnroutable(world: World, token: Token, station: Station, { result }: Verdict): void {
  const { workType, state } = world.board.placeOf(token);
  const { workId, name, slot } = token.work;
  const lack = result === "accepted" ? "it has no outputs" : `${workType.name} has no FAILED state`;
  const detail = `${station.name}: has no route for the result "${result}", ${result === "accepted" ? "as" : "and"} ${lack}`;
  const row = { workId, name, workType: workType.name, state, reason: "unroutable", detail } as const;
  world.facts.unroutable.set(`${slot}`, Object.freeze(row));
}

/**
 * Ends a dispatch by sending its inputs down the routes of a verdict. An input that no route continues leaves the board. Work from
 * `firstEntry` on is the dispatch's own, and safe from its clean-up.
 */
export function route(world: World, dispatch: DispatchStart, verdict: Verdict, usage: Usage, firstEntry: number): void {
  const { inputs } = dispatch;
  const station = world.station(dispatch.station);
  const { board, counters } = world;
  const routes = routesFor(station, verdict);
  const lead = known(inputs[0]);
  const { visits, failures } = historyAfter(world, station, inputs, verdict);
  const outputs = new Array<Token>(routes.length);
  for (let index = 0; index < routes.length; index++) {
    const route = known(routes[index]);
    const isNew = route.continues === undefined;
    const source = known(inputs[route.continues ?? 0]);
    const isReplaced = replacesPayload(world, station, verdict, route);
    const inherited = isNew && !station.preservesInput ? undefined : source.runtimeTags;
    const token: Token = {
      work: isNew ? offspringOf(world, lead, station, areScheduled(inputs)) : source.work,
      entry: counters.entries++,
      place: route.place.index,
      requestId: lead.requestId,
      payload: isReplaced ? verdict.output : source.payload,
      content: isReplaced ? undefined : source.content,
      runtimeTags: world.keepsRuntimeTags ? runtimeTagsAfter(inherited, verdict) : undefined,
      visits,
      failures,
      queuedMs: counters.nowMs,
      firstDoneMs: source.firstDoneMs ?? counters.nowMs,
      viaEntry: lead.entry,
      viaStation: station.index,
      viaRoute: index,
    };
    if (isNew) {
      world.addWork(token);
      world.families.adopt(token.work);
    } else board.put(board.workOf(source), token);
    outputs[index] = token;
  }
  for (let slot = 0; slot < station.inputs.length; slot++) {
    const input = known(inputs[slot]);
    const tracked = board.workOf(input);
    if (tracked.token.entry !== input.entry) continue;
    if (routes.length === 0 && !(verdict.result === "accepted" && station.consumesAccepted))
      listUnroutable(world, input, station, verdict);
    world.removeWork(tracked);
  }
  const removed = cleanUp(world, station.cleanUps.get(routes), lead, firstEntry);
  world.changes.add({ type: "ended", dispatch, verdict, usage, outputs, removed });
}
