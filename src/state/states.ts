import { state } from "@rx-state/core";
import { defer, distinctUntilChanged, finalize, map, type Observable } from "rxjs";
import type { IsEqual, PlayerState } from "./types";

function isPlain(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === "object" &&
    value !== null &&
    (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype)
  );
}

function isShallowEqual(before: unknown, after: unknown): boolean {
  if (Object.is(before, after)) return true;
  if (!isPlain(before) || !isPlain(after) || Array.isArray(before) !== Array.isArray(after)) return false;
  const keys = Object.keys(before);
  const isKept = (key: string): boolean => Object.hasOwn(after, key) && Object.is(before[key], after[key]);
  return keys.length === Object.keys(after).length && keys.every(isKept);
}

/** Reads `pick` of a source: once for each source, and as the value before for as long as the two are equal. */
export function remembered<Source, Value>(
  readSource: () => Source,
  pick: (source: Source) => Value,
  isEqual: IsEqual<Value> = isShallowEqual,
): () => Value {
  let last: { source: Source; value: Value } | undefined;
  return () => {
    const source = readSource();
    if (!last || last.source !== source) {
      const value = pick(source);
      last = { source, value: last && isEqual(last.value, value) ? last.value : value };
    }
    return last.value;
  };
}

/**
 * The state of `read()`. `changes$` must emit on subscription, and hold nothing that a subscription could restart.
 * A plain `state()` forgets its value when its last subscriber leaves, so this one is given `read` to ask instead.
 */
export function stateOf<Value>(changes$: Observable<unknown>, read: () => Value): PlayerState<Value> {
  const value$ = state(changes$.pipe(map(read), distinctUntilChanged(Object.is)));
  return Object.assign(value$, { getValue: read, getDefaultValue: read }) as PlayerState<Value>;
}

/** A state for each key. A key is forgotten when its last subscriber leaves, so that a long run leaks none. */
export function statesByKey<Key, Value>(
  changes$: Observable<unknown>,
  readerOf: (key: Key) => () => Value,
): (key: Key) => PlayerState<Value> {
  const states = new Map<Key, PlayerState<Value>>();
  function create(key: Key): PlayerState<Value> {
    const listed$ = defer(() => {
      if (!states.has(key)) states.set(key, created);
      return changes$.pipe(finalize(() => states.get(key) === created && states.delete(key)));
    });
    const created = stateOf(listed$, readerOf(key));
    states.set(key, created);
    return created;
  }
  return (key) => states.get(key) ?? create(key);
}
