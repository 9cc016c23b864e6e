import { at, deepFreeze, known, type Mutable, mix, sortKeys } from "../../common";
import type { FactoryEventRelation } from "../../events";
import { type BatchItem, type BatchPlan, hostedWorkId, type PlannedRelation } from "../../model";
import { type Dependency, newToken, newWork, type Token, type Work } from "../ledger/rows";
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

/** A target outside the batch is given by its token. */
type Relation = Omit<PlannedRelation, "target"> & { target: number | Token };

export function isKnownRequest({ journal, model }: World, requestId: string | undefined): boolean {
  if (requestId === undefined) return false;
  return (
    journal.facts.requestIds.get(requestId) !== undefined || model.ids.numberIn("request", requestId) !== undefined
  );
}

function defaultWorkId(world: World, { requestId }: BatchPlan, name: string, slot: number): string {
  const hostedId = requestId === undefined ? undefined : hostedWorkId(requestId, name);
  if (hostedId === undefined || world.directory.isIdTaken(hostedId)) return world.model.ids.series.work.of(slot);
  world.journal.facts.namedIds.set(hostedId, slot);
  return hostedId;
}

/** Authored ids go first, so that no default id can take one. */
function reserveAuthoredIds({ journal }: World, items: readonly BatchItem[], firstSlot: number): void {
  for (let index = 0; index < items.length; index++) {
    const { workId } = at(items, index);
    if (workId !== undefined) journal.facts.namedIds.set(workId, firstSlot + index);
  }
}

/** The request's Work, as yet unrelated. */
function createWorks(world: World, plan: BatchPlan, requestId: string, provenance: Provenance): Mutable<Work>[] {
  const { items } = plan;
  const lead = provenance.emitter?.lead.work;
  const sharedTraceId = lead?.traceId ?? plan.traceId ?? (plan.isHosted ? `trace-${requestId}` : undefined);
  const firstSlot = world.head.slots;
  world.head.slots += items.length;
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
    works[index] = work;
  }
  return works;
}

/** Emitted Work that the batch gives no parent is a child of the lead. */
function withImpliedParents(
  { items, relations }: BatchPlan,
  world: World,
  lead: Token | undefined,
): readonly Relation[] {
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

/** Gives each source its parent or dependency, and the relations as events show them. */
function relate(works: readonly Mutable<Work>[], relations: readonly Relation[]): FactoryEventRelation[] {
  return relations.map(({ type, source, target, requiredState }) => {
    const { slot, workId, name } = typeof target === "number" ? at(works, target) : target.work;
    const work = at(works, source);
    if (requiredState === undefined) {
      work.parent = { slot, workId };
      return Object.freeze({ type, sourceWorkName: work.name, targetWorkName: name, targetWorkId: workId });
    }
    const dependency = { id: slot, workId, name, requiredState };
    if (work.dependsOn) (work.dependsOn as Dependency[]).push(dependency);
    else work.dependsOn = [dependency];
    return Object.freeze({
      type,
      sourceWorkName: work.name,
      targetWorkName: name,
      targetWorkId: workId,
      requiredState,
    });
  });
}

function placeWorks(
  world: World,
  { items }: BatchPlan,
  works: readonly Work[],
  requestId: string,
  provenance: Provenance,
): Token[] {
  const { head } = world;
  const tokens = new Array<Token>(items.length);
  for (let index = 0; index < items.length; index++) {
    const item = at(items, index);
    const token = newToken(at(works, index), head.entries++, known(item.place).index, requestId, head.nowMs);
    token.payload = deepFreeze(item.payload);
    token.content = deepFreeze(item.content);
    if (world.keepsRuntimeTags) token.runtimeTags = runtimeTagsOf(item, provenance);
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

/** Puts a checked request's Work on the board, and writes its events. */
export function admit(world: World, plan: BatchPlan, provenance: Provenance): Token[] {
  const { head, events } = world;
  const { emitter } = provenance;
  const requestId = plan.requestId ?? world.model.ids.of("request", head.requests++);
  if (plan.requestId !== undefined) world.journal.facts.requestIds.set(requestId, true);
  const works = createWorks(world, plan, requestId, provenance);
  const relations = withImpliedParents(plan, world, emitter?.lead);
  const views = relate(works, relations);
  const tokens = placeWorks(world, plan, works, requestId, provenance);
  if (relations.length > 0) link(world, tokens);
  startTimers(world, tokens);
  const source = emitter ? `worker-output:${emitter.dispatchId}` : "emulator";
  events.workRequested(requestId, source, tokens.map(events.work, events), views);
  relations.forEach(({ source: index, target }, position) => {
    events.related(at(tokens, index), typeof target === "number" ? at(tokens, target) : target, at(views, position));
  });
  return tokens;
}
