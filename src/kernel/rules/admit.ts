import { addTo, at, known } from "../../common/collections";
import { mix } from "../../common/hash";
import { deepFreeze, sortKeys } from "../../common/json";
import type { FactoryEventRelation } from "../../events/event";
import { EMPTY_TALLY } from "../../factory/tally";
import { type BatchItem, type BatchPlan, hostedWorkId } from "../../scenario/batch";
import type { PlannedRelation } from "../../scenario/relations";
import type { Dependency, Token, Work } from "../ledger/rows";
import type { World } from "../world";
import { startTimers } from "./timers";

/** Where a request comes from. */
export interface Provenance {
  /** Each item's origin is this and its index. */
  readonly origin: number;
  /** Set for a batch that a worker emitted. */
  readonly emitter?: { readonly lead: Token; readonly dispatchId: string; readonly station: string };
  /** Set for a firing of a controller's timer. */
  readonly timer?: string;
}

type Identity = Pick<Work, "slot" | "workId" | "name">;

export function isKnownRequest({ journal, model }: World, requestId: string | undefined): boolean {
  if (requestId === undefined) return false;
  return (
    journal.facts.requestIds.get(requestId) !== undefined || model.ids.numberIn("request", requestId) !== undefined
  );
}

function assignIdentities(world: World, { items, requestId }: BatchPlan): Identity[] {
  const { namedIds } = world.journal.facts;
  const firstSlot = world.head.slots;
  world.head.slots += items.length;
  // Authored ids go first, so that no default id can take one.
  items.forEach(({ workId }, index) => {
    if (workId !== undefined) namedIds.set(workId, firstSlot + index);
  });
  return items.map(({ name, workId }, index) => {
    const slot = firstSlot + index;
    if (workId !== undefined) return { slot, workId, name };
    const hostedId = requestId === undefined ? undefined : hostedWorkId(requestId, name);
    if (hostedId === undefined || world.directory.isIdTaken(hostedId))
      return { slot, workId: world.model.ids.of("work", slot), name };
    namedIds.set(hostedId, slot);
    return { slot, workId: hostedId, name };
  });
}

/** Emitted Work that the batch gives no parent is a child of the lead. */
function withImpliedParents(
  { items, relations }: BatchPlan,
  world: World,
  lead: Token | undefined,
): readonly (Omit<PlannedRelation, "target"> & { target: number | Token })[] {
  const given = relations.map((relation) => {
    const { target } = relation;
    return typeof target === "number"
      ? (relation as typeof relation & { target: number })
      : { ...relation, target: known(world.board.cell(target.slot)).token };
  });
  if (!lead) return given;
  const hasParent = new Set(relations.filter(({ type }) => type === "PARENT_CHILD").map(({ source }) => source));
  const orphans = [...items.keys()].filter((index) => !hasParent.has(index));
  return [
    ...given,
    ...orphans.map((source) => ({ type: "PARENT_CHILD" as const, source, target: lead, requiredState: undefined })),
  ];
}

function runtimeTagsOf({ name, place }: BatchItem, { emitter }: Provenance): Record<string, string> {
  const own = { _work_name: name, _work_type: known(place).workType.name };
  if (!emitter) return own;
  return {
    ...emitter.lead.runtimeTags,
    ...own,
    _parent_work_id: emitter.lead.work.workId,
    _parent_request_id: emitter.lead.requestId,
    _source_dispatch_id: emitter.dispatchId,
    _source_transition_id: emitter.station,
  };
}

/** Puts a checked request's Work on the board, and writes its events. */
export function admit(world: World, plan: BatchPlan, provenance: Provenance): Token[] {
  const { head, events } = world;
  const { ids } = world.model;
  const { emitter } = provenance;
  const requestId = plan.requestId ?? ids.of("request", head.requests++);
  if (plan.requestId !== undefined) world.journal.facts.requestIds.set(requestId, true);
  const sharedTraceId =
    emitter?.lead.work.traceId ?? plan.traceId ?? (plan.isHosted ? `trace-${requestId}` : undefined);
  const inheritedTags = emitter?.lead.work.tags;

  const identities = assignIdentities(world, plan);
  const relations = withImpliedParents(plan, world, emitter?.lead);
  const parents = new Map<number, Work["parent"]>();
  const dependencies = new Map<number, Dependency[]>();
  const views = relations.map(({ type, source, target, requiredState }): FactoryEventRelation => {
    const { slot, workId, name } = typeof target === "number" ? at(identities, target) : target.work;
    const sourceWorkName = at(identities, source).name;
    if (requiredState === undefined) {
      parents.set(source, { slot, workId });
      return Object.freeze({ type, sourceWorkName, targetWorkName: name, targetWorkId: workId });
    }
    addTo(dependencies, source, { id: slot, workId, name, requiredState });
    return Object.freeze({ type, sourceWorkName, targetWorkName: name, targetWorkId: workId, requiredState });
  });

  const tokens = plan.items.map((item, index): Token => {
    const { slot, workId, name } = at(identities, index);
    const tags =
      item.tags && inheritedTags ? sortKeys({ ...inheritedTags, ...item.tags }) : (item.tags ?? inheritedTags);
    const work: Work = {
      slot,
      workId,
      name,
      traceId: item.traceId ?? sharedTraceId ?? ids.series.trace.of(slot),
      rootSlot: slot,
      rootWorkId: workId,
      origin: mix(provenance.origin, index),
      isAdmitted: true,
      parent: parents.get(index),
      parentLabel: item.parentLabel,
      dependsOn: dependencies.get(index),
      tags: deepFreeze(tags),
      timer: provenance.timer,
    };
    return {
      work,
      entry: head.entries++,
      place: known(item.place).index,
      requestId,
      payload: deepFreeze(item.payload),
      content: deepFreeze(item.content),
      runtimeTags: world.keepsRuntimeTags ? runtimeTagsOf(item, provenance) : undefined,
      visits: EMPTY_TALLY,
      failures: EMPTY_TALLY,
      queuedMs: head.nowMs,
      firstDoneMs: undefined,
      viaEntry: undefined,
      viaStation: undefined,
      viaRoute: undefined,
    };
  });

  for (const token of tokens) world.addWork(token);
  for (const token of tokens) {
    world.linkDependencies(token);
    world.families.adopt(token.work);
  }
  startTimers(world, tokens);
  const source = emitter ? `worker-output:${emitter.dispatchId}` : "emulator";
  events.workRequested(
    requestId,
    source,
    tokens.map((token) => events.work(token)),
    views,
  );
  relations.forEach(({ source: index, target }, position) => {
    events.related(at(tokens, index), typeof target === "number" ? at(tokens, target) : target, at(views, position));
  });
  return tokens;
}
