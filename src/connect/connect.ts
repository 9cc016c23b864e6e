import { EventSource } from "eventsource";
import {
  asyncScheduler,
  catchError,
  concat,
  defer,
  filter,
  ignoreElements,
  map,
  Observable,
  of,
  repeat,
  switchMap,
  takeWhile,
  tap,
  timer,
} from "rxjs";
import { quote } from "../common";
import { type FactoryEvent, readEvent } from "../events";
import { Cursor, wasReset } from "./cursor";
import { ConnectionError, Endpoint, Refusal } from "./endpoint";
import { mayHoldStream } from "./turn";

export interface ConnectOptions {
  /** Sent as a bearer token. Default: that of a `#token=` in the URL. */
  token?: string | undefined;
}

/**
 * What happens on a connection. `retained` is how many events of the history follow, if the server says.
 * Only `serve` has a `firstSequence`, from which on it has lost no event.
 */
export type Signal =
  | { type: "open"; generation: string | undefined; retained: number | undefined; firstSequence: number | undefined }
  | { type: "event"; event: FactoryEvent }
  | { type: "lost"; error: unknown };

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 8_000;

async function openStream(endpoint: Endpoint, cursor: Cursor, signal: AbortSignal): Promise<Response> {
  async function ask(): Promise<Response> {
    const headers = { Accept: "text/event-stream", ...cursor.headers };
    const response = await endpoint.request(`${endpoint.session}/events${cursor.query}`, { headers, signal });
    if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
      throw new Refusal(404, "There is no event stream at this address.");
    }
    endpoint.keepSession();
    return response;
  }
  return ask().catch((error: unknown) => {
    const status = error instanceof Refusal && error.status;
    if (status === 404 && endpoint.tryRoot()) return ask();
    throw status === 400 && cursor.isSet ? wasReset("The server was reset, or has dropped the next events.") : error;
  });
}

function eventIn(text: string): FactoryEvent {
  const refuse = (why: string): Error => new ConnectionError("refused", why);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw refuse(`The server sent an event that is not JSON: ${(error as Error).message}`);
  }
  const event = readEvent(json);
  if (!event) throw refuse(`The server sent something that is no Factory event: ${quote(text)}`);
  return event;
}

/** One request. It ends with its stream or, unless `mayHold`, once the history has come. */
function attempt(endpoint: Endpoint, cursor: Cursor, mayHold: boolean): Observable<Signal | undefined> {
  return new Observable((subscriber) => {
    const stop = new AbortController();
    subscriber.add(() => stop.abort());
    const fail = (error: unknown): void => subscriber.error(error);
    const end = (): void => subscriber.next(undefined);

    function read(response: Response): void {
      if (subscriber.closed) return;
      const header = (name: string): string | undefined => response.headers.get(name) ?? undefined;
      const numberIn = (name: string): number | undefined => (header(name) ? Number(header(name)) : undefined);
      const retained = numberIn("X-Factory-Session-Retained-Event-Count");
      const firstSequence = numberIn("X-Emulator-First-Sequence");
      cursor.reopen(header("X-Factory-Session-Stream-Generation-Id"));
      subscriber.next({ type: "open", generation: cursor.generation, retained, firstSequence });
      let left = mayHold ? Infinity : (retained ?? Infinity);
      if (left === 0) end();
      if (subscriber.closed) return;
      // It reconnects at a fixed pace and with no cursor for hosted, so it gets this one answer and no more.
      const source = new EventSource(response.url, { fetch: async () => response });
      subscriber.add(() => source.close());
      source.onerror = end;
      source.onmessage = ({ data, lastEventId }) => {
        if (subscriber.closed) return;
        try {
          const event = eventIn(data);
          if (cursor.take(event, lastEventId)) subscriber.next({ type: "event", event });
          if (--left === 0) end();
        } catch (error) {
          fail(error);
        }
      };
    }

    openStream(endpoint, cursor, stop.signal).then(read).catch(fail);
  });
}

/** One run's events, and the connection's ups and downs. It never completes, and errors with a `ConnectionError`. */
export function signalsOf(endpoint: Endpoint): Observable<Signal> {
  return defer(() => {
    const cursor = new Cursor();
    let failures = 0;
    const wait$ = defer(() => timer(Math.min(FIRST_WAIT_MS * 2 ** failures++, LONGEST_WAIT_MS)));
    const once$ = mayHoldStream(endpoint.name).pipe(
      switchMap((mayHold) => {
        const startedMs = asyncScheduler.now();
        // A server that hangs up at once, with no news, is backed off from like one that is away.
        const isProgress = (signal: Signal | undefined): boolean =>
          signal?.type === "event" ||
          (signal?.type === "open" && !mayHold && signal.retained !== undefined) ||
          asyncScheduler.now() - startedMs > LONGEST_WAIT_MS;
        return attempt(endpoint, cursor, mayHold).pipe(
          tap((signal) => {
            if (isProgress(signal)) failures = 0;
          }),
        );
      }),
      takeWhile((signal) => signal !== undefined),
      catchError((error: unknown) => {
        const verdict = endpoint.verdictOn(error);
        if (verdict) throw verdict;
        return of<Signal>({ type: "lost", error });
      }),
    );
    return concat(once$, wait$.pipe(ignoreElements())).pipe(repeat());
  });
}

/**
 * The events of a `serve` or a hosted runtime: its history, and then what happens. Each subscription has a connection
 * of its own. One that is lost is made again, with backoff, and goes on from its last event, so that none comes twice.
 *
 * ```text
 * server   -a-b-X  (a b)-c-R     X: the connection is lost    R: the server is reset
 * connect  -a-b----------c-#     #: a ConnectionError with the code "reset"
 * ```
 *
 * Hazard: a reset is an error, as no fold could go on across it. Put a `retry` after your projections to start again.
 * @throws TypeError at once, for what is no address or no token.
 */
export function connect(url: string | URL, { token }: ConnectOptions = {}): Observable<FactoryEvent> {
  return signalsOf(new Endpoint(url, token)).pipe(
    filter((signal) => signal.type === "event"),
    map(({ event }) => event),
  );
}
