import {
  type Metrics,
  type PlaceCount,
  type ResourceMetrics,
  roundedCost,
  type WorkstationMetrics,
  type WorkTypeMetrics,
} from "../../../operators";
import {
  type BlockedWork,
  LedgerSnapshot,
  outcomeOf,
  type RefusedSubmission,
  type RestingBoard,
  type RunState,
  type Snapshot,
  strandedOn,
  usageOf,
} from "../../kernel";
import { type Model, placeId } from "../../model";
import type { RunStatus } from "../../run";
import { type Assumption, leavesOutTokens, stationAssumptions } from "./assumptions";
import { checkExpectations, type Expectation } from "./expectations";

export type Ending = Exclude<RunStatus, "running" | "idle">;

/** What `factory-emulator run --json` prints. */
export interface Summary {
  readonly status: Ending;
  readonly virtualElapsedMs: number;
  readonly events: number;
  readonly dispatches: number;
  /** A dispatch that still runs counts by the share of it that has run. Null if some tokens have no price. */
  readonly cost: number | null;
  /** With running dispatches' shares too. Absent if no outcome has any. */
  readonly tokens?: { readonly input: number; readonly output: number };
  readonly assumptions: readonly Assumption[];
  /** The Work on the board at the end. The first four add up to all of it. */
  readonly work: {
    readonly terminal: number;
    readonly failed: number;
    /** Unfinished, but waiting in a place where the scenario means it to rest. */
    readonly parked: number;
    readonly unfinished: number;
    /** The part of `unfinished` that can never move. */
    readonly stranded: number;
  };
  readonly places: readonly PlaceCount[];
  /** Parked Work is left out. */
  readonly blocked: readonly BlockedWork[];
  readonly unroutable: readonly BlockedWork[];
  /** Each arrival, or outcome's `submit`, that the board turned away. */
  readonly refused: readonly RefusedSubmission[];
  /** Parked Work counts as neither finished nor unfinished. */
  readonly workTypes: readonly WorkTypeMetrics[];
  readonly workstations: readonly WorkstationMetrics[];
  readonly resources: readonly ResourceMetrics[];
  /** Only if the scenario has `expect`. */
  readonly expect?: readonly Expectation[];
}

export type Figures = Omit<Summary, "assumptions" | "blocked" | "cost"> & { readonly cost: number };

/** How a run ended, and its board at that moment. */
export interface RunEnd {
  readonly status: Ending;
  readonly snapshot: Snapshot;
}

function isParked({ script }: Model, { workType, state }: { workType: string; state: string }): boolean {
  return script.parked.size > 0 && script.parked.has(placeId(workType, state));
}

function parkedByType({ net, script }: Model, { places }: Metrics): Map<string, number> {
  const counts = new Map(places.map(({ place, count }) => [place, count]));
  const parked = new Map<string, number>();
  for (const { id, workType, isFinished } of net.places) {
    if (isFinished || !script.parked.has(id)) continue;
    parked.set(workType.name, (parked.get(workType.name) ?? 0) + (counts.get(id) ?? 0));
  }
  return parked;
}

function unparkedBlocked(model: Model, { status, snapshot }: RunEnd): BlockedWork[] {
  // Explaining a board costs a pass over all of it, and a finished one has nothing to explain.
  if (status === "finished") return [];
  const isOffItsPlace = ({ reason }: BlockedWork): boolean => reason === "unroutable" || reason === "approval";
  return snapshot.blocked().filter((work) => isOffItsPlace(work) || !isParked(model, work));
}

/** With the share of each running dispatch. An approval that waits for the host has no length, and so no share. */
function usedSoFar(model: Model, { counters, dispatches }: RunState, ended: Metrics): Pick<Figures, "cost" | "tokens"> {
  let { cost, tokens } = ended;
  for (const dispatch of dispatches) {
    const { startedMs, dueMs } = dispatch;
    if (dueMs === undefined || startedMs === counters.nowMs) continue;
    const share = (amount = 0): number => (amount * (counters.nowMs - startedMs)) / (dueMs - startedMs);
    const usage = usageOf(outcomeOf(model.script, dispatch), dispatch, model.stationFor(dispatch));
    cost += share(usage.cost);
    if (!usage.tokens) continue;
    const { input = 0, output = 0 } = tokens ?? {};
    tokens = {
      input: input + Math.round(share(usage.tokens.input)),
      output: output + Math.round(share(usage.tokens.output)),
    };
  }
  return { cost: roundedCost(cost), ...(tokens && { tokens }) };
}

/** A summary without its explanations, which cost the most. It needs no snapshot: a Run is a `board`. */
export function figuresOf(
  model: Model,
  status: Ending,
  board: RestingBoard,
  metrics: Metrics,
  counted?: number,
): Figures {
  const state = board.state();
  const stranded =
    counted ?? strandedOn(model, status, { state: () => state, blockages: () => board.blockages() }).size;
  const parkedOf = parkedByType(model, metrics);
  const parked = [...parkedOf.values()].reduce((sum, count) => sum + count, 0);
  const { terminal, failed, unfinished } = metrics.work;
  const figures: Figures = {
    status,
    virtualElapsedMs: state.counters.nowMs,
    events: metrics.events,
    dispatches: metrics.dispatches,
    ...usedSoFar(model, state, metrics),
    work: { terminal, failed, parked, unfinished: unfinished - parked, stranded },
    places: metrics.places,
    unroutable: state.facts.unroutable.map(([, work]) => work),
    refused: state.facts.refusals.map(([, refusal]) => refusal),
    workTypes: metrics.workTypes.map((type) => ({
      ...type,
      unfinished: type.unfinished - (parkedOf.get(type.name) ?? 0),
    })),
    workstations: metrics.workstations,
    resources: metrics.resources,
  };
  const { expect } = model.scenario;
  return expect ? { ...figures, expect: checkExpectations(expect, figures, leavesOutTokens(model, figures)) } : figures;
}

/** `stranded` is the size of `strandedOn`. */
export function summarise(model: Model, end: RunEnd, metrics: Metrics, stranded: number): Summary {
  const figures = figuresOf(model, end.status, LedgerSnapshot.boardOf(end.snapshot), metrics, stranded);
  const { status, virtualElapsedMs, events, dispatches, cost: priced, work, places, ...rest } = figures;
  const cost = leavesOutTokens(model, figures) ? null : priced;
  const assumptions = stationAssumptions(model, metrics);
  const blocked = unparkedBlocked(model, end);
  return { status, virtualElapsedMs, events, dispatches, cost, assumptions, work, places, blocked, ...rest };
}

/** Whether the Factory has a problem. A scenario that says what it expects decides that alone. */
export function hasProblem({ status, work, unroutable, refused, expect = [] }: Omit<Figures, "cost">): boolean {
  if (expect.length > 0) return expect.some(({ met }) => !met);
  return status === "stuck" || status === "limit" || work.stranded + unroutable.length + refused.length > 0;
}
