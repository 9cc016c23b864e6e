import { at, countAtMost } from "../../common";
import { carriesFactory, type FactoryEvent, readEchoedFactory } from "../../events";
import type { Snapshot } from "../../kernel";
import type { FactoryDefinition } from "../../model";
import { Chronicle, type EndOf } from "./chronicle";
import { type Origin, originOf } from "./origin";
import type { History } from "./types";

interface Entry {
  readonly virtualElapsedMs: number;
  readonly events: readonly FactoryEvent[];
}

interface TapeOptions {
  readonly factory?: FactoryDefinition | undefined;
  readonly origin?: Origin | undefined;
  readonly first?: number;
  readonly endOf?: EndOf;
}

const timeOf = (entry: Entry): number => entry.virtualElapsedMs;

/** The Steps of one run, by their number. They are folded only as far as someone asks. */
export class Tape<Step extends Entry = Entry> {
  /** The number of the oldest Step that is kept. */
  readonly first: number;
  eventCount = 0;
  foldedEvents = 0;
  readonly origin: Origin | undefined;
  readonly #steps: Step[] = [];
  #chronicle: Chronicle | undefined;
  /** Each Factory, with the number of the Step that brought it into force. */
  readonly #factories: { readonly index: number; readonly factory: FactoryDefinition | undefined }[];

  constructor(private readonly options: TapeOptions = {}) {
    this.origin = options.origin;
    this.first = options.first ?? 0;
    this.#factories = [{ index: -1, factory: readEchoedFactory(options.factory) }];
  }

  get last(): number {
    return this.first + this.#steps.length - 1;
  }

  get startMs(): number {
    return this.origin?.atMs ?? 0;
  }

  get lastMs(): number {
    return this.#steps.at(-1)?.virtualElapsedMs ?? this.startMs;
  }

  get isFolded(): boolean {
    return this.foldedEvents === this.eventCount;
  }

  /** Undefined before the first and after the last. */
  step(index: number): Step | undefined {
    return this.#steps[index - this.first];
  }

  /** The number of the last Step at or before a time. */
  indexAt(atMs: number): number {
    return this.first + countAtMost(this.#steps, timeOf, atMs) - 1;
  }

  factoryAt(index: number): FactoryDefinition | undefined {
    return this.#factories.findLast((entry) => entry.index <= index)?.factory;
  }

  push(step: Step): void {
    this.#steps.push(step);
    this.eventCount += step.events.length;
    for (const { type, payload } of step.events) {
      const isNews = type === "FACTORY_CHANGE" || (carriesFactory(type) && !this.factoryAt(this.last));
      const factory = isNews && "factory" in payload && readEchoedFactory(payload.factory);
      if (factory) this.#factories.push({ index: this.last, factory });
    }
  }

  /** The same run, as far as a Step. */
  upTo(index: number): Tape<Step> {
    return this.#part(this.first, index, this.origin);
  }

  /** The same run without the older half of its Steps. Their end, as `snapshotAt` gives it, is the new origin. */
  newerHalf(snapshotAt: (index: number) => Snapshot): Tape<Step> {
    const index = this.first + ((this.#steps.length - 1) >> 1);
    const timed = this.#steps.find(({ events }) => events.length > 0);
    const epochMs = Date.parse(timed?.events[0]?.context.eventTime ?? "") - (timed?.virtualElapsedMs ?? 0) || 0;
    const origin = originOf(snapshotAt(index), this.factoryAt(index), epochMs);
    return this.#part(index + 1, this.last, origin);
  }

  #part(first: number, last: number, origin: Origin | undefined): Tape<Step> {
    const part = new Tape<Step>({ factory: this.factoryAt(first - 1), origin, first });
    for (const step of this.#steps.slice(first - this.first, last + 1 - this.first)) part.push(step);
    return part;
  }

  /** The fold, taken as far as a Step or, if that is sooner, by so many events. Its frame 0 is the origin. */
  fold(index: number, mostEvents = Infinity): Chronicle {
    if (!this.#chronicle) {
      this.#chronicle = new Chronicle(this.origin ? undefined : this.options.factory, this.options.endOf);
      this.#chronicle.begin(this.origin);
    }
    const chronicle = this.#chronicle;
    const limit = this.foldedEvents + mostEvents;
    for (let next = chronicle.frames.length - 1; next <= index - this.first && this.foldedEvents < limit; next++) {
      const { events } = at(this.#steps, next);
      chronicle.add(events);
      this.foldedEvents += events.length;
    }
    return chronicle;
  }

  /** What is folded so far. */
  history(endMs: number): History {
    const { spans, errors, works, places, pools, finished, spansById, metrics } = this.fold(this.first - 1);
    const timeAt = (index: number): number | undefined => this.step(index)?.virtualElapsedMs;
    const { startMs, eventCount } = this;
    return Object.freeze({
      startMs,
      endMs,
      eventCount,
      progress: this.isFolded ? 1 : this.foldedEvents / eventCount,
      spans,
      errors,
      works,
      places,
      pools,
      finished,
      span: (dispatchId: string) => spansById.get(dispatchId),
      totals: () => metrics.read(),
      previousMs: (atMs: number) => timeAt(this.indexAt(Math.ceil(atMs) - 1)),
      nextMs: (atMs: number) => timeAt(this.indexAt(atMs) + 1),
    });
  }
}
