import { type StateObservable, state } from "@react-rxjs/core";
import { createContext, useContext } from "react";
import { asyncScheduler, BehaviorSubject, combineLatest, map, type Observable, throttleTime } from "rxjs";
import type { RunHistory } from "./history";
import type { Run } from "./run";

/** The point of the run that the page shows. */
export interface Moment {
  readonly run: Run;
  readonly frame: number;
  readonly atMs: number;
  /** At the end, which in a live run moves on. */
  readonly isLatest: boolean;
}

export interface Selection {
  /** Narrows the Work list. */
  readonly node?: { readonly kind: "place" | "station"; readonly name: string } | undefined;
  readonly workId?: string | undefined;
}

interface Cursor {
  readonly history: RunHistory;
  readonly frame: number;
  readonly atMs: number;
}

const CALM_MS = 250;

function momentOf(run: Run, cursor: Cursor | undefined): Moment {
  // A cursor into the history from before a reset means nothing.
  if (cursor?.history === run.history) return { run, frame: cursor.frame, atMs: cursor.atMs, isLatest: false };
  return { run, frame: run.lastFrame, atMs: run.endMs, isLatest: true };
}

/** The run, the moment and the selection, as state observables. It lasts as long as the page. */
export class Store {
  readonly run$: StateObservable<Run>;
  readonly moment$: StateObservable<Moment>;
  /** A few times a second at most, for views that take long to draw or to read. */
  readonly calmMoment$: StateObservable<Moment>;
  readonly selection$: StateObservable<Selection>;
  readonly #cursor$ = new BehaviorSubject<Cursor | undefined>(undefined);
  readonly #selection$ = new BehaviorSubject<Selection>({});
  #moment: Moment | undefined;

  constructor(run$: Observable<Run>) {
    this.run$ = state(run$);
    this.moment$ = state(combineLatest([this.run$, this.#cursor$]).pipe(map((both) => momentOf(...both))));
    this.calmMoment$ = state(
      this.moment$.pipe(throttleTime(CALM_MS, asyncScheduler, { leading: true, trailing: true })),
    );
    this.selection$ = state(this.#selection$);
    // Held for good, so that components that come and go never restart the source.
    this.moment$.subscribe((moment) => {
      this.#moment = moment;
    });
  }

  get moment(): Moment | undefined {
    return this.#moment;
  }

  seek(atMs: number): void {
    const fromStartMs = Math.max(0, atMs);
    this.#moveTo(this.#moment?.run.history.frameAt(fromStartMs) ?? 0, fromStartMs);
  }

  showFrame(frame: number): void {
    const { history, lastFrame = 0 } = this.#moment?.run ?? {};
    const shown = Math.max(0, frame);
    this.#moveTo(shown, shown > lastFrame ? Infinity : (history?.timeOf(shown) ?? 0));
  }

  step(frames: number): void {
    this.showFrame((this.#moment?.frame ?? 0) + frames);
  }

  select(change: Selection): void {
    this.#selection$.next({ ...this.#selection$.value, ...change });
  }

  #moveTo(frame: number, atMs: number): void {
    const run = this.#moment?.run;
    if (!run) return;
    const isAtEnd = frame >= run.lastFrame && atMs >= run.endMs;
    this.#cursor$.next(isAtEnd ? undefined : { history: run.history, frame, atMs });
  }
}

export const StoreContext = createContext<Store | undefined>(undefined);

export function useStore(): Store {
  const store = useContext(StoreContext);
  if (!store) throw new Error("There is no store above this component.");
  return store;
}
