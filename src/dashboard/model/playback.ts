import { type StateObservable, state } from "@react-rxjs/core";
import { animationFrames, BehaviorSubject, EMPTY, interval, type Observable, switchMap, timeInterval } from "rxjs";
import type { Store } from "./store";

export interface Pace {
  readonly isPlaying: boolean;
  /** Virtual milliseconds per real one. */
  readonly speed: number;
}

/** What moves the clock: the page itself in a report, the server in a live run. */
export interface Playback {
  readonly pace$: StateObservable<Pace>;
  setPace(pace: Pace): void;
}

export const SPEEDS: readonly number[] = [0.01, 0.1, 1, 5, 15, 60, 300, 900, 3_600, 21_600, 86_400, 604_800];

const TYPICAL_PLAY_MS = 60_000;
const REDUCED_MOTION_BEAT_MS = 1_000;

function beats(): Observable<unknown> {
  return matchMedia("(prefers-reduced-motion: reduce)").matches ? interval(REDUCED_MOTION_BEAT_MS) : animationFrames();
}

/** Plays a run of `lengthMs` that is already over. From its end, it starts again. */
export function replayPlayback(store: Store, lengthMs: number): Playback {
  const speed = SPEEDS.find((one) => lengthMs / one <= TYPICAL_PLAY_MS) ?? Math.max(...SPEEDS);
  const pace$ = new BehaviorSubject<Pace>({ isPlaying: false, speed });
  pace$.pipe(switchMap(({ isPlaying }) => (isPlaying ? beats().pipe(timeInterval()) : EMPTY))).subscribe((beat) => {
    store.seek((store.moment?.atMs ?? 0) + beat.interval * pace$.value.speed);
    if (store.moment?.isLatest) pace$.next({ ...pace$.value, isPlaying: false });
  });
  return {
    pace$: state(pace$),
    setPace(pace) {
      if (pace.isPlaying && store.moment?.isLatest) store.showFrame(0);
      pace$.next(pace);
    },
  };
}
