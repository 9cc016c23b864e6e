import { at } from "../../common";
import type { Change, Token } from "../../events";
import type { PastBatch } from "../../kernel";
import type { Model } from "../../model";
import { RunFold } from "../summary/run-fold";

/** What came before the cut. `capacities` are those in force from that time on. */
export type Past = readonly (PastBatch & { readonly capacities?: Readonly<Record<string, number>> })[];

/** A run's figures from the recording's start, and what becomes of each Work that was unfinished at the cut. */
export class ForecastFold extends RunFold {
  /** Infinity until it has finished. */
  readonly finishMs: Float64Array;
  readonly hasFailed: Uint8Array;
  readonly #positions: ReadonlyMap<number, number>;

  constructor(
    private readonly now: Model,
    before: (capacities: Readonly<Record<string, number>>) => Model,
    { past, slots, warmUpMs, atMs }: { past: Past; slots: readonly number[]; warmUpMs: number; atMs: number },
  ) {
    super(now, warmUpMs);
    this.finishMs = new Float64Array(slots.length).fill(Infinity);
    this.hasFailed = new Uint8Array(slots.length);
    this.#positions = new Map(slots.map((slot, position) => [slot, position]));
    for (const { changes, nowMs, capacities } of past) {
      if (capacities) this.metrics.opened({ type: "opened", net: before(capacities).net }, nowMs);
      super.addChanges(changes, nowMs, 0);
    }
    this.metrics.opened({ type: "opened", net: now.net }, atMs);
    this.metrics.add([], atMs, 1);
  }

  override addChanges(changes: readonly Change[], nowMs: number, eventCount: number): void {
    super.addChanges(changes, nowMs, eventCount);
    for (const change of changes) {
      if (change.type === "entered" || change.type === "left") this.#note(change.token, change.type === "left", nowMs);
      else if (change.type === "ended" && change.outputs.length === 0 && change.verdict.result !== "accepted") {
        for (const { work } of change.dispatch.inputs) this.hasFailed[this.#positions.get(work.slot) ?? -1] = 1;
      }
    }
  }

  #note({ work, place }: Token, hasLeft: boolean, nowMs: number): void {
    const position = this.#positions.get(work.slot);
    if (position === undefined) return;
    const { id, type, isFinished } = at(this.now.net.places, place);
    const rests = hasLeft || isFinished || this.now.script.parked.has(id);
    this.finishMs[position] = rests ? Math.min(this.finishMs[position] ?? Infinity, nowMs) : Infinity;
    this.hasFailed[position] = Number(type === "FAILED");
  }
}
