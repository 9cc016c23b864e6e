/** The items by key, in the order in which the keys come: those of `first`, and then the others. */
export function groupsOf<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
  first: readonly Key[] = [],
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>(first.map((key) => [key, []]));
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
