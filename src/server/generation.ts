import { known } from "../common";
import { type FactoryEvent, factoryIn } from "../events";
import { type Checkpoint, type Command, LedgerSnapshot, type StateV1 } from "../kernel";
import { eventRedactor, type FactoryDefinition, type Model, readModel } from "../model";
import type { Step } from "../run";
import { DispatchLog } from "./dispatch-log";
import { type DispatchSum, DispatchSums } from "./dispatch-sums";
import { EventLog, OPENING_EVENTS } from "./event-log";
import { HttpError } from "./http-error";
import type { Inputs } from "./inputs";
import { LiveRun } from "./live-run";
import type { ServerLimits } from "./options";
import { type Replacement, storedInputs } from "./replacement";
import { type Resize, WorkIndex } from "./work-index";
import { WorkerBook } from "./worker-book";

/** What the server must still know once the history has lost its start. */
export interface Digest {
  /** The sums cover the events from `since` up to `end`. */
  readonly since: number;
  readonly end: number;
  readonly sums: readonly DispatchSum[];
  readonly resizes: readonly Resize[];
}

/** Where a run goes on from: the start, or a checkpoint with what else the server knew at that point. */
export interface Beginning {
  readonly checkpoint?: Checkpoint | undefined;
  readonly replacement?: Replacement | undefined;
  readonly digest?: Digest | undefined;
  /** The `requestId` of each move that was applied. */
  readonly moveIds: readonly string[];
  /** In order. They may have one gap, after the opening ones, and end at the checkpoint, or with the run's end. */
  readonly events: readonly FactoryEvent[];
  /** Whether the events are only the opening ones of another generation, whose Factory may have been another. */
  readonly isBare?: boolean;
}

export const FROM_THE_START: Beginning = { moveIds: [], events: [] };

/** The sequence number of the next event after a checkpoint that `emulate` has accepted. */
export function eventsUpTo(checkpoint: Checkpoint | undefined): number {
  return checkpoint ? (checkpoint.state as StateV1).counters.events : 0;
}

/** A run and all that the server knows of it. A reset or a restore makes another, which voids all cursors. */
export class Generation {
  readonly run: LiveRun;
  /** The operator's, unless there is a `replacement`. */
  inputs: Inputs;
  replacement: Replacement | undefined;
  readonly history: EventLog;
  readonly dispatches: DispatchLog;
  readonly sums: DispatchSums;
  /** By trace: the sensitive arguments that unfinished Work had of its own, and that the checkpoint could not keep. */
  readonly lostSecrets = new Map<string, readonly string[]>();
  readonly index = new WorkIndex();
  readonly moveIds: Set<string>;
  /** Called with each batch that is new. */
  onEvents: (events: readonly FactoryEvent[]) => void = () => {};
  readonly #workers: WorkerBook;
  /** As of the last event that was added. */
  #factory: FactoryDefinition;

  /** Throws if `emulate` refuses the checkpoint, or if the events do not end where it stands. */
  constructor(
    readonly id: string,
    own: Inputs,
    limits: ServerLimits,
    { checkpoint, replacement, digest, moveIds, events, isBare }: Beginning,
  ) {
    this.inputs = replacement ? storedInputs(own, replacement) : own;
    this.replacement = replacement;
    this.run = new LiveRun(this.inputs, checkpoint);
    const model = modelFor(this.inputs, checkpoint);
    this.history = new EventLog(limits);
    this.#workers = new WorkerBook(model, (checkpoint?.state as StateV1 | undefined)?.works);
    this.#factory = model.echo;
    this.dispatches = new DispatchLog(this.history, this.#workers);
    this.moveIds = new Set(moveIds);
    const firstHeld = events[OPENING_EVENTS]?.context.sequence ?? eventsUpTo(checkpoint);
    this.sums = new DispatchSums(digest?.since ?? (firstHeld > OPENING_EVENTS ? firstHeld : 0), digest?.sums ?? []);
    for (const resize of digest?.resizes ?? []) this.index.resizes.set(resize.change.changeId, resize);
    // Earlier releases stored the Factory with its secrets.
    const redact = eventRedactor(model.net.factory);
    for (const event of events) {
      if (event.context.sequence > this.history.end) this.history.skipTo(event.context.sequence);
      this.#add(redact(event), event.context.sequence < (digest?.end ?? 0));
    }
    this.#factory = model.echo;
    if (checkpoint) this.#recall(checkpoint, model);
    const last = events.at(-1);
    const endedAtMs = last?.type === "SESSION_COMPLETED" ? last.payload.durationMillis : undefined;
    const eventCount = eventsUpTo(checkpoint) + (endedAtMs === undefined ? 0 : 1);
    if (eventCount > this.history.end && events.length === OPENING_EVENTS) this.history.skipTo(eventCount);
    if (eventCount !== this.history.end) {
      throw new HttpError(400, "The checkpoint is damaged: its events do not lead to it.");
    }
    if (checkpoint && endedAtMs !== undefined) this.run.standAtEnd(model, checkpoint, endedAtMs);
    else this.run.start((step) => this.#take(step));
    if (isBare) this.history.openWith(this.model.echo);
  }

  /** The one in force, with the capacities that clients have set. */
  get model(): Model {
    return LedgerSnapshot.modelOf(this.run.step.snapshot);
  }

  /** Undefined while the history tells it all. */
  get digest(): Digest | undefined {
    const { history, sums, index } = this;
    if (history.start === 0) return undefined;
    return { since: sums.since, end: history.end, sums: sums.all, resizes: [...index.resizes.values()] };
  }

  /** The command's Step. Undefined if the run ended first. */
  apply(command: Command): Step | undefined {
    const step = this.run.send(command, command.atMs);
    if (command.id !== undefined && step && !step.command?.refused) this.moveIds.add(command.id);
    return step;
  }

  #take(step: Step): void {
    const { events } = step;
    for (const event of events) this.#add(event);
    this.#workers.note(step, this.#factory);
    this.onEvents(events);
  }

  /** The events that brought this Work may have left the history. */
  #recall({ state }: Checkpoint, { net }: Model): void {
    for (const { workId, traceId, place = -1, content, secretArgs } of (state as StateV1).works) {
      if (content) this.index.content.set(workId, content);
      if (secretArgs && !net.places[place]?.isFinished) this.lostSecrets.set(traceId, secretArgs);
    }
  }

  #add(event: FactoryEvent, isSummed = false): void {
    const factory = event.type === "FACTORY_CHANGE" || this.history.end < OPENING_EVENTS ? factoryIn([event]) : null;
    if (factory) this.#factory = factory;
    if (event.type === "DISPATCH_RESPONSE" && !isSummed) {
      this.sums.add(event, this.#workers.workerOf(this.#factory, event.payload.transitionId, event.context));
    }
    this.history.add(JSON.stringify(event), event.type === "FACTORY_CHANGE" ? event.payload.factory : undefined);
    this.index.add(event);
  }
}

/** Its ids are those of the run that the checkpoint is of. */
export function modelFor({ factory, scenario, model }: Inputs, checkpoint: Checkpoint | undefined): Model {
  return checkpoint ? known(readModel(factory, scenario, checkpoint).model) : model;
}
