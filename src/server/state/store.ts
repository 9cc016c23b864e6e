/**
 * Where a server keeps its run: a list of records, each one line of JSON text. The server makes one call at a time, and
 * acknowledges and streams nothing until the call that holds it has resolved. If a call rejects, the server stops.
 */
export interface StateStore {
  /** Takes the store for this server alone, and gives its records. It must not change them. */
  open(): Promise<readonly string[]>;
  /** Adds a record, whole or not at all. */
  append(record: string): Promise<void>;
  /** Replaces all records at one stroke. */
  replace(records: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

/** Why stored state cannot be used. The message says what to do. */
export class StateRefusal extends Error {
  constructor(
    readonly code: "invalid_state" | "damaged_state" | "unsupported_state_version" | "state_mismatch" | "state_in_use",
    message: string,
    /** The record's number, from 1. */
    readonly line?: number,
  ) {
    super(message);
  }
}

export const LEFT_AS_IT_IS = "It was left as it is; move it away, or choose another file.";

export function damage(what: string, line?: number): StateRefusal {
  return new StateRefusal("damaged_state", `The state is damaged: ${what}. ${LEFT_AS_IT_IS}`, line);
}

export function notState(): StateRefusal {
  return new StateRefusal("invalid_state", `This is not a server's state. ${LEFT_AS_IT_IS}`);
}
