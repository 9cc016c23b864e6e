import type { Path } from "../../common";

/** The first thing wrong with a checkpoint. */
export class Flaw extends Error {
  constructor(
    message: string,
    public path: Path,
  ) {
    super(message);
  }
}

export function need(isMet: unknown, wanted: string, ...path: Path): asserts isMet {
  if (!isMet) throw new Flaw(`Must ${wanted}.`, path);
}

/** Puts `path` before that of any `Flaw` which `check` throws. */
export function under(path: Path, check: () => void): void {
  try {
    check();
  } catch (error) {
    if (error instanceof Flaw) error.path = [...path, ...error.path];
    throw error;
  }
}

/** Checks each item of the list at `key`, if there is one. */
export function each<Item>(key: string | number, items: readonly Item[] = [], check: (item: Item) => void): void {
  for (const [index, item] of items.entries()) under([key, index], () => check(item));
}
