import { at, known } from "../../../common";
import { type Change, type DispatchStart, eventCountOf, type Token } from "../../../events";
import type { Net, Place, Station } from "../../../model";
import { deed, type Ending, exitName } from "../exits";

/** A Work, as the run has shown it. */
export interface TracedWork {
  readonly id: string;
  readonly name: string;
  readonly lineage: Lineage;
  /** Where it is, or where it last was. */
  place: Place;
  isOnBoard: boolean;
  readonly stays: Stay[];
  /** The action that put it where it is, or that took it off the board. */
  lastAction: Action | undefined;
}

/** A Work's time in one place. */
export interface Stay {
  readonly place: Place;
  endedBy: Action | undefined;
}

/** A submitted or emitted Work, and all that routes have made of it. */
export interface Lineage {
  readonly origin: Place;
  parent: Lineage | undefined;
}

/** A dispatch, a logical move, or a failure that no dispatch caused. */
export interface Action {
  readonly station: Station | undefined;
  /** The name of the exit that it took. */
  readonly exit: string;
  readonly deed: string;
  readonly result: Ending["result"];
  readonly isSuccess: boolean;
  readonly inputs: readonly TracedWork[];
  readonly outputs: readonly { readonly item: TracedWork; readonly place: Place }[];
  /** Numbers of events. */
  readonly startedAt: number;
  readonly endedAt: number;
  readonly durationMs: number;
}

/** What happened to each Work in a run, folded from its changes. */
export class Trace {
  readonly items = new Map<string, TracedWork>();
  readonly actions: Action[] = [];
  events = 0;
  private readonly starts = new Map<DispatchStart, number>();

  constructor(private readonly net: Net) {}

  add(changes: readonly Change[], nowMs: number): void {
    for (const change of changes) {
      if (change.type === "started") this.starts.set(change.dispatch, this.events + 1);
      this.events += eventCountOf(change, this.net);
      if (change.type === "requested") this.admit(change);
      else if (change.type === "ended") this.end(change, nowMs);
      else if (change.type === "moved") this.fail(change);
    }
  }

  private admit({ tokens, relations }: Change<"requested">): void {
    for (const token of tokens) this.put(this.itemOf(token, undefined));
    for (const { type, source, target } of relations) {
      const [child, parent] = [source, target].map(({ work }) => this.items.get(work.workId));
      if (type === "PARENT_CHILD" && child && parent) child.lineage.parent = parent.lineage;
    }
  }

  private itemOf(token: Token, lead: TracedWork | undefined): Action["outputs"][number] {
    const { workId: id, name } = token.work;
    const place = at(this.net.places, token.place);
    let item = this.items.get(id);
    if (!item) {
      const lineage = lead?.lineage ?? { origin: place, parent: undefined };
      item = { id, name, lineage, place, isOnBoard: false, stays: [], lastAction: undefined };
      this.items.set(id, item);
    }
    return { item, place };
  }

  private put({ item, place }: Action["outputs"][number]): void {
    item.place = place;
    item.isOnBoard = true;
    item.stays.push({ place, endedBy: undefined });
  }

  private record(action: Action): void {
    this.actions.push(action);
    for (const item of action.inputs) {
      item.isOnBoard = false;
      item.lastAction = action;
      known(item.stays.at(-1)).endedBy = action;
    }
    for (const output of action.outputs) {
      this.put(output);
      output.item.lastAction = action;
    }
  }

  private end({ dispatch, verdict, outputs: tokens, removed }: Change<"ended">, nowMs: number): void {
    const station = at(this.net.stations, dispatch.station);
    const startedAt = known(this.starts.get(dispatch));
    this.starts.delete(dispatch);
    const inputs = dispatch.inputs.flatMap(({ work }) => this.items.get(work.workId) ?? []);
    // What a schedule makes of nothing is one lineage, which starts with its first output.
    let [lead] = inputs;
    const outputs = tokens.map((token) => {
      const output = this.itemOf(token, lead);
      lead ??= output.item;
      return output;
    });
    for (const { work } of removed) known(this.items.get(work.workId)).isOnBoard = false;
    const ending: Ending = { result: verdict.result, label: verdict.label, failure: verdict.failure?.family };
    this.record({
      station,
      exit: exitName(ending),
      deed: deed(station, ending),
      result: ending.result,
      isSuccess: ending.result === "accepted",
      inputs,
      outputs,
      startedAt,
      endedAt: this.events,
      durationMs: nowMs - dispatch.startedMs,
    });
  }

  private fail({ to, cause }: Change<"moved">): void {
    const { item, place } = this.itemOf(to, undefined);
    this.record({
      station: undefined,
      exit: "failed",
      deed: cause.triggerWorkId ? `${item.name} fails with its dependency` : "the circuit breaker trips",
      result: "failed",
      isSuccess: false,
      inputs: [item],
      outputs: [{ item, place }],
      startedAt: this.events,
      endedAt: this.events,
      durationMs: 0,
    });
  }
}

/** Emitted Work may emit in turn, without end. Kinship further back than this is not looked at. */
const MOST_GENERATIONS = 16;

/** A lineage and its ancestors, nearest first. */
export function ancestry(lineage: Lineage): Lineage[] {
  const line = [lineage];
  for (const { parent } of line) if (parent && line.length < MOST_GENERATIONS) line.push(parent);
  return line;
}
