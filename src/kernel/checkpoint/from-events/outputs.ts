import { at } from "../../../common";
import {
  areScheduled,
  authoredTags,
  type FactoryEventWork,
  type Outline,
  type ReadChange,
  removedWorkIds,
  type Token,
  type Work,
} from "../../../events";
import type { Station } from "../../../model";
import { historyAfter, listUnroutable, offspringOf, runtimeTagsAfter } from "../../rules/route";
import type { World } from "../../world";
import { placeNamed, waitingWork } from "./names";

export type Ended = Extract<ReadChange, { type: "ended" }>;

function offspring(world: World, view: FactoryEventWork, inputs: readonly Token[]): Work {
  const { workId, name } = view;
  const made = offspringOf(world, at(inputs, 0), { preservesInput: false }, areScheduled(inputs));
  if (workId !== made.workId) world.facts.namedIds.set(workId, made.slot);
  return { ...made, workId, name, tags: authoredTags(view) };
}

/** Puts a dispatch's Work where its response says. `station` is undefined if the Factory no longer has it. */
export function placeOutputs(
  world: World,
  { places }: Outline,
  ended: Ended,
  inputs: readonly Token[],
  station: Station | undefined,
): Token[] {
  const { board, counters, families } = world;
  const { verdict, response } = ended;
  const { payload } = response;
  const lead = at(inputs, 0);
  const { visits, failures } = station ? historyAfter(world, station, inputs, verdict) : lead;
  const outputs = ended.outputs.map(({ work: { workId, name }, place }, index) => {
    const { workType, state } = at(places, place);
    const source = inputs.find(({ work }) => work.workId === workId);
    const view = payload.outputWork?.find((one) => one.workId === workId) ?? { workId, name, workTypeName: "" };
    const inherited = source || station?.preservesInput ? (source ?? lead).runtimeTags : undefined;
    const token: Token = {
      work: source?.work ?? offspring(world, view, inputs),
      entry: counters.entries++,
      place: placeNamed(world, workType.name, state).index,
      requestId: view.requestId ?? lead.requestId,
      payload: view.payload,
      content: view.content,
      runtimeTags: world.keepsRuntimeTags ? runtimeTagsAfter(inherited, verdict) : undefined,
      visits,
      failures,
      queuedMs: counters.nowMs,
      firstDoneMs: (source ?? lead).firstDoneMs ?? counters.nowMs,
      viaEntry: station && lead.entry,
      viaStation: station?.index,
      viaRoute: station && index,
    };
    if (source) board.put(board.workOf(source), token);
    else families.adopt(world.addWork(token).token.work);
    return token;
  });
  for (const input of inputs.slice(0, station?.inputs.length ?? ended.dispatch.workIds.length)) {
    if (outputs.some(({ work }) => work.slot === input.work.slot)) continue;
    if (station && outputs.length === 0 && verdict.result !== "accepted")
      listUnroutable(world, input, station, verdict);
    world.removeWork(board.workOf(input));
  }
  for (const workId of removedWorkIds(payload)) world.removeWork(waitingWork(world, workId));
  return outputs;
}
