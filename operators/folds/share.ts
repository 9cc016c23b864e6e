/** `previous` if it has the same fields as `next`, so that what did not change keeps its identity. */
export function share<Value extends object>(previous: Value | undefined, next: Value): Value {
  const keys = Object.keys(next) as (keyof Value)[];
  const isSame = previous && keys.length === Object.keys(previous).length;
  return isSame && keys.every((key) => previous[key] === next[key]) ? previous : Object.freeze(next);
}

/** The same for each row, and then for the list. */
export function shareRows<Row extends object>(previous: readonly Row[] | undefined, next: Row[]): readonly Row[] {
  return share(
    previous,
    next.map((row, index) => share(previous?.[index], row)),
  );
}
