import { EventSourceParserStream } from "eventsource-parser/stream";
import { defer, Observable, repeat, retry, Subject, switchMap, throwError, timer } from "rxjs";
import { type FactoryDefinition, type FactoryEvent, replayRecording } from "../..";
import { type Metrics, metrics } from "../../entries/operators";
import { RunHistory } from "../model/history";
import { numberText } from "../shared/format";
import { Refusal, request, requestJson } from "./client";

const GENERATION_HEADER = "X-Factory-Session-Stream-Generation-Id";
const RECONNECT_MS = 1_000;
/** What a browser can hold. A reload starts from what the server still has, which is less. */
const MAX_EVENTS = 500_000;

const STARTS_LATE = "The server no longer has the first events of this run, so Work from back then is missing here.";
const IS_FULL = `This page follows at most ${numberText(MAX_EVENTS)} events, and has stopped. Reload it to go on.`;

/** One generation's events so far. */
export class Feed {
  readonly history: RunHistory;
  readonly notices = new Set<string>();
  #lastEventId: string | undefined;
  #unread: FactoryEvent[] = [];
  #totals!: Metrics;
  readonly #batches$ = new Subject<{ events: FactoryEvent[]; factory: FactoryDefinition }>();

  constructor(
    readonly generation: string,
    readonly factory: FactoryDefinition,
  ) {
    this.history = new RunHistory(factory);
    this.#batches$.pipe(metrics()).subscribe((totals) => {
      this.#totals = totals;
    });
  }

  /** Adds what has arrived to the history, and gives the totals. */
  catchUp(): Metrics {
    const { factory, history } = this;
    const events = this.#unread;
    this.#unread = [];
    replayRecording({ events }).subscribe((step) => history.add(step.events));
    this.#batches$.next({ events, factory });
    return this.#totals;
  }

  /** Reads on from the last event until the stream ends. It is refused if the server cannot go on from there. */
  async read(onEvent: () => void, signal: AbortSignal): Promise<void> {
    if (this.notices.has(IS_FULL)) return;
    const { generation } = this;
    const cursor = this.#lastEventId && `?${new URLSearchParams({ after_event_id: this.#lastEventId, generation })}`;
    const { headers, body } = await request(`/events${cursor ?? ""}`, undefined, signal);
    if (!body || headers.get(GENERATION_HEADER) !== generation) throw new Refusal(400, "The run was reset.");
    if (!cursor && Number(headers.get("X-Emulator-First-Sequence")) > 0) this.notices.add(STARTS_LATE);
    const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      const event: FactoryEvent = JSON.parse(next.value.data);
      this.#lastEventId = event.id;
      if (this.history.eventCount + this.#unread.push(event) >= MAX_EVENTS) this.notices.add(IS_FULL);
      onEvent();
      if (this.notices.has(IS_FULL)) return;
    }
  }
}

function connection(feed: Feed): Observable<Feed> {
  return new Observable((subscriber) => {
    const stop = new AbortController();
    feed
      .read(() => subscriber.next(feed), stop.signal)
      .then(
        () => subscriber.complete(),
        (error) => subscriber.error(error),
      );
    return () => stop.abort();
  });
}

/** The feed, after each event. A lost connection goes on by cursor; if the cursor is stale, a new feed starts over. */
export function followGeneration(generation: string): Observable<Feed> {
  const unlessStale = (error: unknown): Observable<unknown> =>
    error instanceof Refusal && error.status === 400 ? throwError(() => error) : timer(RECONNECT_MS);
  return defer(() => requestJson<FactoryDefinition>("/factory/~current")).pipe(
    switchMap((factory) =>
      connection(new Feed(generation, factory)).pipe(repeat({ delay: RECONNECT_MS }), retry({ delay: unlessStale })),
    ),
    retry({ delay: RECONNECT_MS }),
  );
}
