import { known } from "../../../common";
import { type FactoryEvent, type FactoryEventWork, removedWorkIds } from "../../../events";
import { type Net, type Place, placeAt, type Station, TIME_WORK_TYPE } from "../../../model";
import { deed, type Ending, exitName } from "../exits";

/** A Work, as the events have shown it. */
export interface Item {
  readonly id: string;
  readonly name: string;
  readonly lineage: Lineage;
  /** Where it is, or where it last was. */
  place: Place;
  isOnBoard: boolean;
  readonly stays: Stay[];
  /** The turn that put it where it is, or that took it off the board. */
  lastTurn: Turn | undefined;
}

/** A Work's time in one place. */
export interface Stay {
  readonly place: Place;
  endedBy: Turn | undefined;
}

/** A submitted or emitted Work, and all that routes have made of it. */
export interface Lineage {
  readonly origin: Place;
  parent: Lineage | undefined;
}

/** A dispatch, a logical move, or a failure that no dispatch caused. */
export interface Turn {
  readonly station: Station | undefined;
  /** The name of the exit that it took. */
  readonly exit: string;
  readonly deed: string;
  readonly isSuccess: boolean;
  readonly inputs: readonly Item[];
  readonly outputs: readonly { readonly item: Item; readonly place: Place }[];
  /** Numbers of events. */
  readonly startedAt: number;
  readonly endedAt: number;
  readonly durationMs: number;
}

const RESULTS = new Map<string, Ending["result"]>([
  ["ACCEPTED", "accepted"],
  ["CONTINUE", "continued"],
  ["REJECTED", "rejected"],
]);

/** What happened to each Work in a run, folded from its events. */
export class Trace {
  readonly items = new Map<string, Item>();
  readonly turns: Turn[] = [];
  events = 0;
  private readonly stations: ReadonlyMap<string, Station>;
  private readonly starts = new Map<string | undefined, number>();

  constructor(private readonly net: Net) {
    this.stations = new Map(net.stations.map((station) => [station.name, station]));
  }

  add(event: FactoryEvent): void {
    this.events++;
    const { workIds = [], dispatchId } = event.context;
    if (event.type === "WORK_REQUEST") {
      for (const work of event.payload.works)
        if (work.workTypeName !== TIME_WORK_TYPE) this.put(this.itemOf(work, undefined));
    } else if (event.type === "RELATIONSHIP_CHANGE_REQUEST" && event.payload.relation.type === "PARENT_CHILD") {
      const [child, parent] = workIds.map((id) => this.items.get(id));
      if (child && parent) child.lineage.parent = parent.lineage;
    } else if (event.type === "DISPATCH_REQUEST") this.starts.set(dispatchId, this.events);
    else if (event.type === "DISPATCH_RESPONSE") this.respond(event);
    else if (event.type === "WORK_STATE_CHANGE") this.fail(event);
  }

  private itemOf(
    { workId: id, name, workTypeName, state }: FactoryEventWork,
    lead: Item | undefined,
  ): Turn["outputs"][number] {
    const place = placeAt(this.net, { workType: workTypeName, state: known(state).name });
    let item = this.items.get(id);
    if (!item) {
      const lineage = lead?.lineage ?? { origin: place, parent: undefined };
      item = { id, name, lineage, place, isOnBoard: false, stays: [], lastTurn: undefined };
      this.items.set(id, item);
    }
    return { item, place };
  }

  private put({ item, place }: Turn["outputs"][number]): void {
    item.place = place;
    item.isOnBoard = true;
    item.stays.push({ place, endedBy: undefined });
  }

  private record(turn: Turn): void {
    this.turns.push(turn);
    for (const item of turn.inputs) {
      item.isOnBoard = false;
      item.lastTurn = turn;
      known(item.stays.at(-1)).endedBy = turn;
    }
    for (const output of turn.outputs) {
      this.put(output);
      output.item.lastTurn = turn;
    }
  }

  private respond({ context, payload }: FactoryEvent<"DISPATCH_RESPONSE">): void {
    const station = known(this.stations.get(payload.transitionId));
    const startedAt = this.starts.get(context.dispatchId) ?? this.events;
    this.starts.delete(context.dispatchId);
    const inputs = (context.workIds ?? []).flatMap((id) => this.items.get(id) ?? []);
    // What a schedule makes of nothing is one lineage, which starts with its first output.
    let [lead] = inputs;
    const outputs = (payload.outputWork ?? []).map((work) => {
      const output = this.itemOf(work, lead);
      lead ??= output.item;
      return output;
    });
    for (const id of removedWorkIds(payload)) known(this.items.get(id)).isOnBoard = false;
    const ending: Ending = {
      result: RESULTS.get(payload.outcome) ?? "failed",
      label: payload.selectedClassificationLabel,
      failure: payload.providerFailure?.family,
    };
    this.record({
      station,
      exit: exitName(ending),
      deed: deed(station, ending),
      isSuccess: ending.result === "accepted",
      inputs,
      outputs,
      startedAt,
      endedAt: this.events,
      durationMs: payload.durationMillis ?? 0,
    });
  }

  private fail({ payload }: FactoryEvent<"WORK_STATE_CHANGE">): void {
    const item = known(this.items.get(payload.workId));
    const place = placeAt(this.net, { workType: payload.workTypeName, state: payload.toState });
    this.record({
      station: undefined,
      exit: "failed",
      deed: payload.triggerWorkId ? `${item.name} fails with its dependency` : "the circuit breaker trips",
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
