import { asyncScheduler, Observable, share } from "rxjs";
import type { Source } from "../sources/source";
import type { Tape } from "./tape";
import type { History } from "./types";

/** About what can be folded between two paints. */
const SLICE_EVENTS = 5_000;

/** A source's History, which never keeps a page waiting: what one slice does not fold is left to `slices$`. */
export function historyOf(source: Source): { read(endMs: number): History; slices$: Observable<void> } {
  let last: { tape: Tape; index: number; folded: number; history: History } | undefined;
  let wake: (() => void) | undefined;

  function read(endMs: number): History {
    const { tape } = source;
    const isSame = last?.tape === tape && last.index === tape.last;
    if (!isSame) tape.fold(tape.last, SLICE_EVENTS);
    if (!last || !isSame || last.folded !== tape.foldedEvents || last.history.endMs !== endMs) {
      last = { tape, index: tape.last, folded: tape.foldedEvents, history: tape.history(endMs) };
    }
    if (!tape.isFolded) wake?.();
    return last.history;
  }

  const slices$ = new Observable<void>((subscriber) => {
    let isPlanned = false;
    wake = () => {
      if (isPlanned) return;
      isPlanned = true;
      const slice = (): void => {
        isPlanned = false;
        source.tape.fold(source.tape.last, SLICE_EVENTS);
        subscriber.next();
      };
      subscriber.add(asyncScheduler.schedule(slice));
    };
    return () => {
      wake = undefined;
    };
  });
  return { read, slices$: slices$.pipe(share()) };
}
