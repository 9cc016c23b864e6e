import { at, known, quote, suggestion } from "../../common";
import type { Change } from "../../events";
import type { Model } from "../../model";
import { carryState } from "../carry/carry";
import type { RunState } from "../ledger/rows";
import { type Request, type RequestResult, refusal } from "../request";
import { World } from "../world";

const APPLIED: RequestResult = { workIds: [] };

/** Hands the run over to a new world. The old one is left as it was, and the rest of the turn does not see it. */
function handOver(world: World, model: Model, state: RunState, resize?: Change<"replaced">["resize"]): void {
  const revision = state.counters.revision + 1;
  const next = new World(model, { ...state, counters: { ...state.counters, revision } }, world.policy, world.options);
  // The dependency operators go on, and speak only of verdicts that change.
  for (const tracked of next.board.works()) tracked.isEligible = world.board.workOf(tracked.token).isEligible;
  next.changes.take();
  next.changes.add({ type: "replaced", model, revision, resize });
  world.successor = next;
}

export function replaceFactory(world: World, { factory, scenario }: Request<"replace">): RequestResult {
  const { model, issues: invalid } = world.model.replaced(factory, scenario);
  if (!model) return { refused: invalid };
  const before = world.state();
  const { state, issues } = carryState({ ...before, facts: { ...before.facts, capacities: [] } }, world.model, model);
  if (!state) return { refused: issues };
  handOver(world, model, state);
  return APPLIED;
}

export function resizePool(world: World, request: Request<"resize">): RequestResult {
  const { capacity, expectedRevision, reason } = request;
  const { model, counters, gates } = world;
  const { pools, factory } = model.net;
  const idOf = (index: number): string => at(known(factory.resources), index).id || at(pools, index).name;
  const refuse = (...why: Parameters<typeof refusal>): RequestResult => ({ refused: refusal(...why).issues });
  const pool =
    pools.find(({ name }) => name === request.pool) ?? pools.find(({ index }) => idOf(index) === request.pool);
  if (!pool) {
    const nearest = suggestion(
      request.pool,
      pools.map(({ name }) => name),
    );
    return refuse("pool", `The Factory has no pool ${quote(request.pool)}.${nearest}`, "unknown_pool");
  }
  if (expectedRevision !== undefined && expectedRevision !== counters.revision) {
    return refuse("expectedRevision", `The Factory is at revision ${counters.revision}.`, "revision_conflict");
  }
  if (capacity === pool.capacity) return APPLIED;
  const used = gates.used({ pool });
  if (capacity < used) return refuse("capacity", `${used} of ${quote(pool.name)} are in use.`, "capacity_in_use");
  const before = world.state();
  const capacities = [...new Map(before.facts.capacities).set(pool.name, capacity)];
  const changeId = request.changeId ?? `change-${counters.revision + 1}`;
  const resize = {
    changeId,
    poolId: idOf(pool.index),
    poolName: pool.name,
    before: pool.capacity,
    capacity,
    used,
    reason,
  };
  handOver(world, model.resized(capacities), { ...before, facts: { ...before.facts, capacities } }, resize);
  return APPLIED;
}
