import { describeIssues, type Issue, isObject, quote, underPath } from "../../common";
import { carriesFactory, eventIssues, type FactoryEvent, headerIssues } from "../../events";
import { FactoryEventSinkError } from "./sink-error";

function compareEvents({ context: a, id: aId }: FactoryEvent, { context: b, id: bId }: FactoryEvent): number {
  return (
    a.tick - b.tick ||
    (a.sessionSequence ?? a.sequence) - (b.sessionSequence ?? b.sequence) ||
    a.sequence - b.sequence ||
    String(a.eventTime).localeCompare(b.eventTime) ||
    aId.localeCompare(bId)
  );
}

/** The format is checked last, so the checks before it pass over events that give them nothing to read. */
function isReadable(event: unknown): boolean {
  return isObject(event) && typeof event.id === "string" && isObject(event.context);
}

function factoryNameIn(holder: unknown): string | undefined {
  const name = isObject(holder) && isObject(holder.factory) ? holder.factory.name : undefined;
  return typeof name === "string" ? name : undefined;
}

function sessionText({ context }: FactoryEvent): string {
  return context.sessionId === undefined ? "no session" : `session ${quote(context.sessionId)}`;
}

function refuseIfAny(issues: readonly Issue[]): void {
  if (issues.length === 0) return;
  throw new FactoryEventSinkError("invalid_recording", describeIssues("The recording would break its format:", issues));
}

/** Judges each batch against a summary of the accepted ones, so that its cost does not grow with the recording. */
export class RecordingChecker {
  readonly #header: unknown;
  readonly #ids = new Set<string>();
  #last: FactoryEvent | undefined;
  #factoryName: string | undefined;

  constructor(header: unknown) {
    this.#header = header;
    this.#factoryName = factoryNameIn(header);
  }

  /** Counts the batch as part of the recording, or throws and remembers nothing of it. */
  admit(batch: readonly FactoryEvent[]): void {
    const readable = batch.filter(isReadable);
    this.#checkIds(readable);
    this.#checkOrder(readable);
    const factoryName = this.#soleFactoryName(readable);
    this.#checkSession(readable);
    this.#checkFormat(batch);
    if (this.#last === undefined) this.#checkOpening(batch);

    for (const { id } of batch) this.#ids.add(id);
    this.#last = batch.at(-1);
    this.#factoryName = factoryName;
  }

  #checkIds(events: readonly FactoryEvent[]): void {
    const inBatch = new Set<string>();
    for (const { id } of events) {
      if (this.#ids.has(id) || inBatch.has(id)) {
        const message = `The event id ${quote(id)} repeats. After reset(), record to a new sink.`;
        throw new FactoryEventSinkError("duplicate_event_id", message);
      }
      inBatch.add(id);
    }
  }

  #checkOrder(events: readonly FactoryEvent[]): void {
    let previous = this.#last;
    for (const event of events) {
      if (previous && compareEvents(previous, event) > 0) {
        const message = `Event ${quote(event.id)} sorts before ${quote(previous.id)}. Write by tick, then sequence.`;
        throw new FactoryEventSinkError("invalid_event_order", message);
      }
      previous = event;
    }
  }

  #soleFactoryName(events: readonly FactoryEvent[]): string | undefined {
    let sole = this.#factoryName;
    for (const { id, payload } of events) {
      const name = factoryNameIn(payload) ?? sole;
      sole ??= name;
      if (name !== sole) {
        const message = `Event ${quote(id)} is of Factory ${quote(name)}, but this recording is of ${quote(sole)}.`;
        throw new FactoryEventSinkError("mixed_factory_identity", message);
      }
    }
    return sole;
  }

  #checkSession(events: readonly FactoryEvent[]): void {
    const model = this.#last ?? events[0];
    const stranger = events.find(({ context }) => context.sessionId !== model?.context.sessionId);
    if (model && stranger) {
      const message = `Event ${quote(stranger.id)} has ${sessionText(stranger)}, but earlier ones have ${sessionText(model)}.`;
      throw new FactoryEventSinkError("mixed_session_identity", message);
    }
  }

  #checkFormat(batch: readonly FactoryEvent[]): void {
    refuseIfAny(batch.flatMap((event, index) => underPath(["events", this.#ids.size + index], eventIssues(event))));
  }

  /** What holds once a first batch is in holds for good: a valid header, and a named Factory. */
  #checkOpening(batch: readonly FactoryEvent[]): void {
    refuseIfAny(headerIssues(this.#header));
    const holders = [this.#header, ...batch.filter(({ type }) => carriesFactory(type)).map(({ payload }) => payload)];
    if (!holders.some((holder) => factoryNameIn(holder)?.trim())) {
      const message = "The recording names no Factory. Give it a `factory`, or write the run's opening events first.";
      throw new FactoryEventSinkError("invalid_recording", message);
    }
  }
}
