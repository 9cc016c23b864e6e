import type { Place, WorkType } from "../factory/places";

export interface KnownWork {
  readonly slot: number;
  readonly name: string;
  readonly workType: WorkType;
}

/** The board, as far as a new batch may refer to it. */
export interface Directory {
  named(name: string): readonly KnownWork[];
  withId(workId: string): KnownWork | undefined;
  isIdTaken(workId: string): boolean;
}

export interface BatchItem {
  readonly name: string;
  /** Undefined only in a batch that was reported. */
  readonly place: Place | undefined;
  readonly payload: unknown;
  readonly content: readonly unknown[] | undefined;
  readonly tags: Readonly<Record<string, string>> | undefined;
  readonly workId: string | undefined;
  readonly traceId: string | undefined;
  /** Upstream's `parent`, which is only a label. */
  readonly parentLabel: string | undefined;
}

/** The id that the hosted runtime gives an item without one. */
export function hostedWorkId(requestId: string, name: string): string {
  return `batch-${requestId}-${name}`;
}
