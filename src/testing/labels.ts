import { defer, lastValueFrom, map, mergeMap, type Observable, type OperatorFunction, toArray } from "rxjs";
import { type EventCarrier, eventsOf } from "../../operators";
import { spanText } from "../common";
import {
  EventClock,
  type FactoryEvent,
  type FactoryEventType,
  inTodaysSpelling,
  isDispatchMove,
  worksIn,
} from "../events";
import type { Step } from "../run";

export interface LabelOptions {
  /** The events to label. Default: `DISPATCH_RESPONSE` and `WORK_STATE_CHANGE`, which are what moves Work. */
  types?: readonly FactoryEventType[] | "all" | undefined;
}

interface TimedLabel {
  readonly atMs: number;
  readonly label: string;
}

const MOVES: readonly FactoryEventType[] = ["DISPATCH_RESPONSE", "WORK_STATE_CHANGE"];

function headOf({ type, payload }: FactoryEvent, status: string | undefined): string {
  switch (type) {
    case "WORK_REQUEST":
      return "submit";
    case "DISPATCH_REQUEST":
      return `${payload.transitionId}:STARTED`;
    case "HUMAN_APPROVAL_REQUESTED":
      return `${payload.workstationId}:PENDING`;
    case "DISPATCH_RESPONSE": {
      const label = payload.selectedClassificationLabel;
      return `${payload.transitionId}:${payload.outcome}${label ? `(${label})` : ""}`;
    }
    case "WORK_STATE_CHANGE":
      return `${payload.source === "cascading-failure" ? "cascade" : "move"}:${payload.toState}`;
    case "SESSION_COMPLETED":
      return status ? `end:${status}` : "end";
    default:
      return type;
  }
}

/** Remembers names, since most events give only ids. */
class Labeller {
  readonly #names = new Map<string, string>();
  readonly #clock = new EventClock();
  readonly #types: NonNullable<LabelOptions["types"]>;

  constructor({ types = MOVES }: LabelOptions) {
    this.#types = types;
  }

  label(carrier: EventCarrier): TimedLabel[] {
    const { virtualElapsedMs, status, command, snapshot } = carrier as Partial<Step>;
    // A resumed run has Work that no event has named.
    if (this.#names.size === 0) this.#learn(snapshot?.works() ?? []);
    const found: TimedLabel[] = [];
    const add = (...words: (string | undefined)[]): void => {
      found.push({ atMs: virtualElapsedMs ?? this.#clock.elapsedMs, label: words.filter(Boolean).join(" ") });
    };
    for (const event of eventsOf(carrier).map(inTodaysSpelling)) {
      this.#clock.advance(event);
      this.#learn(worksIn(event));
      if (this.#types !== "all" && !this.#types.includes(event.type)) continue;
      if (this.#types === MOVES && isDispatchMove(event)) continue;
      add(headOf(event, status), event.context.workIds?.map((id) => this.#names.get(id) ?? id).join("+"));
    }
    // Never left out: a test whose command was refused must not pass for one in which it applied.
    if (command?.refused) add(`refused:${command.refused[0]?.code}`, command.id);
    return found;
  }

  #learn(works: readonly { workId: string; name: string }[]): void {
    for (const { workId, name } of works) this.#names.set(workId, name);
  }
}

function timedLabels(source: Observable<EventCarrier>, options: LabelOptions): Observable<TimedLabel> {
  return defer(() => {
    const labeller = new Labeller(options);
    return source.pipe(mergeMap((carrier) => labeller.label(carrier)));
  });
}

/**
 * Turns Steps, batches or events into short strings, one for each event: `review:REJECTED idea-1`.
 *
 * ```text
 * steps   (sr)--(dr)--(dc|)
 * result  ------a-----(b|)      a: write:ACCEPTED idea-1    b: review:REJECTED idea-1
 * ```
 */
export function labels(options: LabelOptions = {}): OperatorFunction<EventCarrier, string> {
  return (source) => timedLabels(source, options).pipe(map(({ label }) => label));
}

/** A whole run's labels, each after its virtual time: `1m30s review:REJECTED idea-1`. */
export function timeline(source: Observable<EventCarrier>, options: LabelOptions = {}): Promise<string[]> {
  return lastValueFrom(
    timedLabels(source, options).pipe(
      map(({ atMs, label }) => `${spanText(atMs)} ${label}`),
      toArray(),
    ),
  );
}
