import { Queue } from "../common";
import type { Model, Station } from "../model";
import type { FactTable } from "./ledger/row-log";
import type { Source } from "./ledger/rows";

interface Entry {
  readonly source: Source;
  isLive: boolean;
}

/** At one instant, arrivals go before schedules, and each in declared order. */
function byDueTime({ source: a }: Entry, { source: b }: Entry): number {
  return (
    a.dueMs - b.dueMs ||
    Number(a.kind !== "arrival") - Number(b.kind !== "arrival") ||
    a.index - b.index ||
    (a.timer?.controller ?? 0) - (b.timer?.controller ?? 0)
  );
}

export function sourceKey(kind: Source["kind"], index: number, controller?: number): string {
  return controller === undefined ? `${kind} ${index}` : `${kind} ${index} ${controller}`;
}

export function keyOfSource({ kind, index, timer }: Source): string {
  return sourceKey(kind, index, timer?.controller);
}

/** Whether its controllers run timers. */
export function isTimerStation({ script }: Model, { schedule }: Station): boolean {
  return schedule?.kind === "controller" && script.untilMs !== undefined;
}

/** When each source of Work is next due. */
export class Timetable {
  readonly #queue = new Queue<Entry>(byDueTime);
  readonly #entries = new Map<string, Entry>();

  constructor(private readonly sources: FactTable<Source>) {
    for (const key of sources.keys()) this.#enqueue(key, sources.get(key) as Source);
  }

  next(): Source | undefined {
    return this.#queue.peek()?.source;
  }

  get(key: string): Source | undefined {
    return this.sources.get(key);
  }

  /** Adds a source, or replaces its earlier state. */
  set(source: Source): void {
    const key = keyOfSource(source);
    this.#dequeue(key);
    this.#enqueue(key, source);
    this.sources.set(key, source);
  }

  stop(source: Source): void {
    this.#dequeue(keyOfSource(source));
    this.sources.delete(keyOfSource(source));
  }

  #enqueue(key: string, source: Source): void {
    const entry = { source, isLive: true };
    this.#entries.set(key, entry);
    this.#queue.push(entry);
  }

  #dequeue(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    entry.isLive = false;
    this.#queue.noteRemoval();
    this.#entries.delete(key);
  }
}
