export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** An item that the caller knows to be there. A miss is a fault of ours, and says so at once. */
export function at<T>(items: readonly (T | undefined)[], index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`There is no item ${index} among ${items.length}.`);
  return item;
}

/** A value that validation has already shown to exist. */
export function known<T>(value: T | undefined): T {
  if (value === undefined) throw new RangeError("A value that was validated is missing.");
  return value;
}

/** Works a thing out once for each owner, and keeps it for as long as that lives. */
export function oncePer<Owner extends object, Value>(make: (owner: Owner) => Value): (owner: Owner) => Value {
  const made = new WeakMap<Owner, Value>();
  return (owner) => {
    if (!made.has(owner)) made.set(owner, make(owner));
    return made.get(owner) as Value;
  };
}

export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, make: (key: Key) => Value): Value {
  if (!map.has(key)) map.set(key, make(key));
  return map.get(key) as Value;
}

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** The indexes of every holder of a repeated key, grouped by key. Undefined keys never repeat. */
export function repeatedIndexes(keys: readonly (string | undefined)[]): number[] {
  if (keys.length < 2 || new Set(keys).size === keys.length) return [];
  const holders = new Map<string, number[]>();
  keys.forEach((key, index) => {
    if (key !== undefined) addTo(holders, key, index);
  });
  return [...holders.values()].filter((indexes) => indexes.length > 1).flat();
}

/** Orders text by UTF-16 code unit, the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** How many items have a key of at most `limit`, among items whose keys ascend. */
export function countAtMost<Item>(items: readonly Item[], keyOf: (item: Item) => number, limit: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyOf(items[middle] as Item) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
