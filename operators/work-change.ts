import type { WorkChange } from "../src/events";

/** What the dependency operators read. They pass every other field through. */
export interface ChangeBatch<Id = string> {
  readonly changes: readonly WorkChange<Id>[];
}

export type IdOf<Batch extends ChangeBatch<unknown>> = Batch["changes"][number]["id"];
