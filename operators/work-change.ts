import type { WorkStateType } from "../src/model";

/** Where one Work stands after a batch. Work that no dependency touches need never be reported. */
export interface WorkChange<Id = string> {
  readonly id: Id;
  /** The state in which it waits. Absent while a dispatch holds it, and once it is gone. */
  readonly state?: string | undefined;
  readonly stateType?: WorkStateType | undefined;
  /** It has left the board for good. */
  readonly isGone?: boolean;
  /** Read the first time that it is given. */
  readonly dependsOn?: readonly { readonly id: Id; readonly requiredState: string }[] | undefined;
  /** Where a cascade sends it. Without one it is left alone. */
  readonly failedState?: string | undefined;
  /** Lower goes first in a cascade. Default: the order of report. */
  readonly order?: number;
}

/** What the dependency operators read. They pass every other field through. */
export interface ChangeBatch<Id = string> {
  readonly changes: readonly WorkChange<Id>[];
}

export type IdOf<Batch extends ChangeBatch<unknown>> = Batch["changes"][number]["id"];
