import { type RefObject, useCallback, useLayoutEffect, useState, useSyncExternalStore } from "react";
import { asyncScheduler, identity, type MonoTypeOperatorFunction, type Observable, skip, throttleTime } from "rxjs";

type State<Value> = Observable<Value> & { getValue(): Value };

const CALM_MS = 250;

function calmly<Value>(state$: Observable<Value>): Observable<Value> {
  // The first value is the one that has just been rendered.
  return state$.pipe(skip(1), throttleTime(CALM_MS, asyncScheduler, { leading: true, trailing: true }));
}

/** A state's value. On a server it subscribes to nothing, so rendering there starts no run. */
export function useValue<Value>(state$: State<Value>, pace: MonoTypeOperatorFunction<Value> = identity): Value {
  const subscribe = useCallback(
    (notify: () => void) => {
      const subscription = state$.pipe(pace).subscribe(notify);
      return () => subscription.unsubscribe();
    },
    [state$, pace],
  );
  const read = (): Value => state$.getValue();
  return useSyncExternalStore(subscribe, read, read);
}

/** A few times a second at most, for what takes long to draw or to read. */
export function useCalmValue<Value>(state$: State<Value>): Value {
  return useValue(state$, calmly);
}

/** 0 until it is measured, as on a server. */
export function useWidth(ref: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    setWidth(element.clientWidth);
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
  return width;
}
