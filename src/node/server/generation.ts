import type { FactoryEvent } from "../../events/event";
import type { Checkpoint } from "../../kernel/checkpoint";
import type { StateV1 } from "../../kernel/checkpoint/v1";
import type { Command, Step } from "../../kernel/step";
import { History, OPENING_EVENTS } from "./history";
import type { Inputs } from "./inputs";
import { LiveRun } from "./live-run";
import type { ServerLimits } from "./options";
import { WorkIndex } from "./work-index";

/** Where a run goes on from: the start, or a checkpoint with what else the server knew at that point. */
export interface Beginning {
  readonly checkpoint?: Checkpoint | undefined;
  /** The `requestId` of each move that was applied. */
  readonly moveIds: readonly string[];
  /** In order. They may have one gap, after the opening ones, and may reach past the checkpoint. */
  readonly events: readonly FactoryEvent[];
}

export const FROM_THE_START: Beginning = { moveIds: [], events: [] };

/** The sequence number of the next event after a checkpoint that `emulate` has accepted. */
export function eventCountOf(checkpoint: Checkpoint | undefined): number {
  return checkpoint ? (checkpoint.state as StateV1).counters.events : 0;
}

/** A run and all that the server knows of it. A reset or a restore makes another, which voids all cursors. */
export class Generation {
  readonly run: LiveRun;
  readonly history: History;
  readonly index = new WorkIndex();
  readonly moveIds: Set<string>;
  /** Called with each batch that is new. */
  onEvents: (events: readonly FactoryEvent[]) => void = () => {};
  #written = 0;
  #hasDiverged = false;

  constructor(
    readonly id: string,
    inputs: Inputs,
    limits: ServerLimits,
    { checkpoint, moveIds, events }: Beginning,
  ) {
    this.history = new History(limits);
    this.moveIds = new Set(moveIds);
    for (const event of events) {
      if (event.context.sequence > this.history.end) this.history.skipTo(event.context.sequence);
      this.#add(event, JSON.stringify(event));
    }
    this.run = new LiveRun(inputs, checkpoint);
    this.#written = eventCountOf(checkpoint);
    if (this.#written > this.history.end && events.length === OPENING_EVENTS) this.history.skipTo(this.#written);
    this.run.start((step) => this.#take(step));
  }

  /** Whether the run has written just the events that it began with, and perhaps more. */
  get isConsistent(): boolean {
    return !this.#hasDiverged && this.#written === this.history.end;
  }

  /** The command's Step. Undefined if the run ended first. */
  apply(command: Command): Step | undefined {
    const step = this.run.send(command, command.atMs);
    if (command.id !== undefined && step && !step.command?.refused) this.moveIds.add(command.id);
    return step;
  }

  #take({ events }: Step): void {
    for (const event of events) {
      const text = JSON.stringify(event);
      const { sequence } = event.context;
      if (sequence === this.history.end) this.#add(event, text);
      else this.#hasDiverged ||= sequence >= this.history.start && text !== this.history.text(sequence);
      this.#written = sequence + 1;
    }
    this.onEvents(events);
  }

  #add(event: FactoryEvent, text: string): void {
    this.history.add(text);
    this.index.add(event);
  }
}
