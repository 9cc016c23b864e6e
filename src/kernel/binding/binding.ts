import type { Token } from "../ledger/rows";
import { seniorityOf } from "./line";

/** Distinct Work for each slot of a station, with the rank keys that depend on the Work. */
export interface Binding {
  readonly inputs: readonly Token[];
  readonly seniorityMs: number;
  readonly queuedMs: number;
}

export function bindingOf(inputs: readonly Token[]): Binding {
  let seniorityMs = Infinity;
  let queuedMs = Infinity;
  for (const token of inputs) {
    seniorityMs = Math.min(seniorityMs, seniorityOf(token));
    queuedMs = Math.min(queuedMs, token.queuedMs);
  }
  return { inputs, seniorityMs, queuedMs };
}

/** Compares by the time keys alone: seniority, then time queued. */
export function compareTimes(a: Omit<Binding, "inputs">, b: Omit<Binding, "inputs">): number {
  if (a.seniorityMs !== b.seniorityMs) return a.seniorityMs < b.seniorityMs ? -1 : 1;
  return a.queuedMs === b.queuedMs ? 0 : a.queuedMs < b.queuedMs ? -1 : 1;
}

/** Compares two bindings of one station: the time keys, then first in, first out, slot by slot. */
export function compareBindings(a: Binding, b: Binding): number {
  let order = compareTimes(a, b);
  for (let slot = 0; order === 0 && slot < a.inputs.length; slot++) {
    order = (a.inputs[slot] as Token).entry - (b.inputs[slot] as Token).entry;
  }
  return order;
}

export function better(a: Binding | undefined, b: Binding | undefined): Binding | undefined {
  return a && (!b || compareBindings(a, b) <= 0) ? a : b;
}
