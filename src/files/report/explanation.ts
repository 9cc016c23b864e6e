/** One sentence of an explanation. src/dashboard/report/data.ts has the page's side of it. */
export interface Passage {
  /** A `group` of Work has `names`, each with its `why`, and then a `note` or two. `rest` counts what is left out. */
  readonly kind: "text" | "item" | "group" | "names" | "why" | "note" | "rest";
  readonly text: string;
  /** The first Work that it names. */
  readonly workId?: string;
}

/** A part of what went wrong in a run, which the terminal and the page both say in these words. */
export interface Section {
  readonly heading?: string;
  readonly tone: "bad" | "warn" | "good";
  readonly passages: readonly Passage[];
}
