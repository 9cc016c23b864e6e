import { type StateObservable, state } from "@react-rxjs/core";
import {
  asyncScheduler,
  BehaviorSubject,
  catchError,
  combineLatest,
  defer,
  distinctUntilChanged,
  EMPTY,
  filter,
  map,
  type Observable,
  ReplaySubject,
  repeat,
  Subject,
  startWith,
  switchMap,
  throttleTime,
  timeout,
} from "rxjs";
import type { Pace, Playback } from "../model/playback";
import { type Run, reasonsOf } from "../model/run";
import { messageOf } from "../panels/panel";
import { numberText } from "../shared/format";
import { Refusal, requestJson, type ServerStatus } from "./client";
import { type Feed, followGeneration } from "./feed";

/** What the last command came to. */
interface Reply {
  readonly text: string;
  readonly isRefusal: boolean;
}

const POLL_MS = 500;
const ANSWER_TIMEOUT_MS = 10_000;
const REDRAW_MS = 250;
const ONLY_NOW = "The server says why Work waits only for the present.";

function troubleOf(error: unknown): string {
  if (!(error instanceof Refusal)) return "The server cannot be reached. Trying again…";
  return error.status === 401 ? "The server wants its token: add #token=… to this page's address." : error.message;
}

function runOf(feed: Feed, { virtualElapsedMs, status, blocked, blockedCount }: ServerStatus): Run {
  const { history, factory, notices } = feed;
  const totals = feed.catchUp();
  const lastFrame = history.boards.length - 1;
  const endMs = Math.max(Math.floor(virtualElapsedMs), totals.virtualElapsedMs);
  const caveat = `The server says why for the first ${numberText(blocked.length)} Work that wait.`;
  return {
    title: factory.name,
    origin: location.host,
    history,
    lastFrame,
    endMs,
    totals: { ...totals, virtualElapsedMs: endMs, ...(status !== "running" && status !== "idle" && { status }) },
    notices: [...notices],
    parked: [],
    reasonsAt: (frame) =>
      frame < lastFrame
        ? reasonsOf([], ONLY_NOW)
        : reasonsOf(blocked, blockedCount > blocked.length ? caveat : undefined),
  };
}

/** The server that the page came from: its run, its clock and its commands. It lasts as long as the page. */
export class LiveServer implements Playback {
  readonly status$: StateObservable<ServerStatus>;
  readonly run$: Observable<Run>;
  readonly pace$: StateObservable<Pace>;
  /** Why the server is out of reach, while it is. */
  readonly trouble$: StateObservable<string | undefined>;
  readonly reply$: StateObservable<Reply | undefined>;
  readonly #changed$ = new Subject<void>();
  readonly #reply$ = new BehaviorSubject<Reply | undefined>(undefined);
  /** A paused server has no speed, so the page remembers the one to go on with. */
  readonly #resumeSpeed$ = new BehaviorSubject(60);

  constructor() {
    const trouble$ = new BehaviorSubject<string | undefined>(undefined);
    const answers$ = new ReplaySubject<ServerStatus>(1);
    const polls$ = defer(() => requestJson<ServerStatus>("/emulator/status")).pipe(
      timeout(ANSWER_TIMEOUT_MS),
      catchError((error) => {
        trouble$.next(troubleOf(error));
        return EMPTY;
      }),
      repeat({ delay: POLL_MS }),
    );
    this.#changed$
      .pipe(
        startWith(undefined),
        switchMap(() => polls$),
      )
      .subscribe((status) => {
        trouble$.next(undefined);
        if (!status.paused) this.#resumeSpeed$.next(status.speed);
        answers$.next(status);
      });

    this.trouble$ = state(trouble$, undefined);
    this.reply$ = state(this.#reply$);
    this.status$ = state(answers$.pipe(distinctUntilChanged(Object.is, (status) => JSON.stringify(status))));
    this.pace$ = state(
      combineLatest([this.status$, this.#resumeSpeed$.pipe(distinctUntilChanged())]).pipe(
        map(([{ paused }, speed]) => ({ isPlaying: !paused, speed })),
      ),
    );
    const feed$ = this.status$.pipe(
      map(({ generation }) => generation),
      distinctUntilChanged(),
      switchMap(followGeneration),
    );
    this.run$ = combineLatest([feed$, this.status$]).pipe(
      filter(([feed, { generation }]) => feed.generation === generation),
      throttleTime(REDRAW_MS, asyncScheduler, { leading: false, trailing: true }),
      map((both) => runOf(...both)),
    );
  }

  setPace({ isPlaying, speed }: Pace): void {
    this.#resumeSpeed$.next(speed);
    void this.send("/emulator/speed", { speed: isPlaying ? speed : 0 });
  }

  /** Resolves with whether it was accepted. `describe` turns the answer into a reply. */
  async send<Answer>(path: string, body: object, describe?: (answer: Answer) => string): Promise<boolean> {
    try {
      const answer = await requestJson<Answer>(path, body);
      this.#reply$.next(describe && { text: describe(answer), isRefusal: false });
      return true;
    } catch (error) {
      const text = error instanceof Refusal ? error.message : `The server did not answer: ${messageOf(error)}`;
      this.#reply$.next({ text, isRefusal: true });
      return false;
    } finally {
      this.#changed$.next();
    }
  }
}
