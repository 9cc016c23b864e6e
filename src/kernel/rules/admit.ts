import { at, deepFreeze, known, type Mutable, mix, sortKeys } from "../../common";
import { type Dependency, newToken, newWork, type Token, type Work } from "../../events";
import { type BatchItem, type BatchPlan, hostedWorkId, type PlannedRelation } from "../../model";
import type { World } from "../world";
import { startTimers } from "./timers";

/** Where a request comes from. */
export interface Provenance {
  /** Each item's origin is this and its index. */
  readonly origin: number;
  /** Set for a batch that a worker emitted. */
  readonly emitter?: { readonly lead: Token; readonly dispatch: number; readonly station: string };
  /** Set for a firing of a controller's timer. */
  readonly timer?: string;
  readonly args?: Work["args"];
  /** Set for a batch from a dispatch of scheduled Work. */
  readonly isScheduled?: boolean;
}

/** A target outside the batch is given by its token. */
type PendingRelation = Omit<PlannedRelation, "target"> & { target: number | Token };

export function isKnownRequest({ rows, model }: World, requestId: string | undefined): boolean {
  if (requestId === undefined) return false;
  return rows.facts.requestIds.get(requestId) !== undefined || model.ids.numberIn("request", requestId) !== undefined;
}

function defaultWorkId(world: World, { requestId }: BatchPlan, name: string, slot: number): string {
  const hostedId = requestId === undefined ? undefined : hostedWorkId(requestId, name);
  if (hostedId === undefined || world.directory.isIdTaken(hostedId)) return world.model.ids.series.work.of(slot);
  world.facts.namedIds.set(hostedId, slot);
  return hostedId;
}

/** Authored ids go first, so that no default id can take one. */
function reserveAuthoredIds({ rows }: World, items: readonly BatchItem[], firstSlot: number): void {
  for (let index = 0; index < items.length; index++) {
    const { workId } = at(items, index);
    if (workId !== undefined) rows.facts.namedIds.set(workId, firstSlot + index);
  }
}

/** The request's Work, as yet unrelated. */
function createWorks(world: World, plan: BatchPlan, requestId: string, provenance: Provenance): Mutable<Work>[] {
  const { items } = plan;
  const lead = provenance.emitter?.lead.work;
  const sharedTraceId = lead?.traceId ?? plan.traceId ?? (plan.isHosted ? `trace-${requestId}` : undefined);
  const firstSlot = world.counters.slots;
  world.counters.slots += items.length;
  reserveAuthoredIds(world, items, firstSlot);
  const works = new Array<Mutable<Work>>(items.length);
  for (let index = 0; index < items.length; index++) {
    const { name, workId, traceId, parentLabel, tags } = at(items, index);
    const slot = firstSlot + index;
    const work = newWork(
      slot,
      workId ?? defaultWorkId(world, plan, name, slot),
      name,
      traceId ?? sharedTraceId ?? world.model.ids.series.trace.of(slot),
      mix(provenance.origin, index),
    );
    work.parentLabel = parentLabel;
    work.tags = deepFreeze(tags && lead?.tags ? sortKeys({ ...lead.tags, ...tags }) : (tags ?? lead?.tags));
    work.timer = provenance.timer;
    work.args = provenance.args ?? lead?.args;
    work.isScheduled = provenance.isScheduled ?? lead?.isScheduled ?? provenance.timer !== undefined;
    works[index] = work;
  }
  return works;
}

/** Emitted Work that the batch gives no parent is a child of the lead. */
function withImpliedParents(
  { items, relations }: BatchPlan,
  world: World,
  lead: Token | undefined,
): readonly PendingRelation[] {
  const given = relations.map((relation) => {
    const { target } = relation;
    return typeof target === "number"
      ? (relation as typeof relation & { target: number })
      : { ...relation, target: known(world.board.workAt(target.slot)).token };
  });
  if (!lead) return given;
  const hasParent = new Set(relations.filter(({ type }) => type === "PARENT_CHILD").map(({ source }) => source));
  const orphans = [...items.keys()].filter((index) => !hasParent.has(index));
  return [
    ...given,
    ...orphans.map((source) => ({ type: "PARENT_CHILD" as const, source, target: lead, requiredState: undefined })),
  ];
}

function runtimeTagsOf({ model }: World, { name, place }: BatchItem, { emitter }: Provenance): Record<string, string> {
  const own = { _work_name: name, _work_type: known(place).workType.name };
  if (!emitter) return own;
  return {
    ...emitter.lead.runtimeTags,
    ...own,
    _parent_work_id: emitter.lead.work.workId,
    _parent_request_id: emitter.lead.requestId,
    _source_dispatch_id: model.ids.of("dispatch", emitter.dispatch),
    _source_transition_id: emitter.station,
  };
}

/** Gives each source its parent or dependency. */
function relate(works: readonly Mutable<Work>[], relations: readonly PendingRelation[]): void {
  for (const { source, target, requiredState } of relations) {
    const { slot, workId, name } = typeof target === "number" ? at(works, target) : target.work;
    const work = at(works, source);
    if (requiredState === undefined) work.parent = { slot, workId };
    else {
      work.dependsOn ??= [];
      (work.dependsOn as Dependency[]).push({ id: slot, workId, name, requiredState });
    }
  }
}

function placeWorks(
  world: World,
  { items }: BatchPlan,
  works: readonly Work[],
  requestId: string,
  provenance: Provenance,
): Token[] {
  const { counters } = world;
  const tokens = new Array<Token>(items.length);
  for (let index = 0; index < items.length; index++) {
    const item = at(items, index);
    const token = newToken(at(works, index), counters.entries++, known(item.place).index, requestId, counters.nowMs);
    token.payload = deepFreeze(item.payload);
    token.content = deepFreeze(item.content);
    if (world.keepsRuntimeTags) token.runtimeTags = runtimeTagsOf(world, item, provenance);
    world.addWork(token);
    tokens[index] = token;
  }
  return tokens;
}

/** A target or parent may come later in the batch, so all must be on the board first. */
function link(world: World, tokens: readonly Token[]): void {
  for (const token of tokens) {
    world.linkDependencies(token);
    world.families.adopt(token.work);
  }
}

/** Puts a checked request's Work on the board. */
export function admitRequest(world: World, plan: BatchPlan, provenance: Provenance): Token[] {
  const { counters } = world;
  const { emitter } = provenance;
  const requestId = plan.requestId ?? world.model.ids.of("request", counters.requests++);
  if (plan.requestId !== undefined) world.facts.requestIds.set(requestId, true);
  const works = createWorks(world, plan, requestId, provenance);
  const relations = withImpliedParents(plan, world, emitter?.lead);
  relate(works, relations);
  const tokens = placeWorks(world, plan, works, requestId, provenance);
  if (relations.length > 0) link(world, tokens);
  startTimers(world, tokens);
  world.changes.add({
    type: "requested",
    requestId,
    emitter: emitter?.dispatch,
    tokens,
    relations: relations.map(({ type, source, target, requiredState }) => ({
      type,
      source: at(tokens, source),
      target: typeof target === "number" ? at(tokens, target) : target,
      requiredState,
    })),
  });
  return tokens;
}
