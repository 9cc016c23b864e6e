import type { ReplayStep } from "../../../operators";
import { at, oncePer, rowsOf, type Table } from "../../common";
import type { BlockedWork, BoardWork, Snapshot } from "../../kernel";
import type { RunStatus, Step } from "../../run";
import { type Chronicle, DISPATCHES, type Frame } from "./chronicle";
import type { Tape } from "./tape";

const { freeze, fromEntries } = Object;
const NONE: readonly never[] = freeze([]);

/** So that a table that did not change gives the same list. */
const listOf = oncePer((table: Table) => freeze(rowsOf<never>(table)));

/** Frozen, and with methods that `structuredClone` passes over. */
function hideMethods<Value extends object>(value: Value, ...names: (keyof Value)[]): Value {
  for (const name of names) Object.defineProperty(value, name, { enumerable: false });
  return freeze(value);
}

/** The board after a Step, as its events tell it. Nothing is folded until a part of it is read. */
export function snapshotOf(tape: Tape, index: number, explain: (board: Snapshot) => readonly BlockedWork[]): Snapshot {
  const number = index + 1 - tape.first;
  let counts: Snapshot["counts"] | undefined;
  let pools: Snapshot["pools"] | undefined;
  let works: readonly BoardWork[] | undefined;
  let blocked: readonly BlockedWork[] | undefined;
  const fold = (): Chronicle => tape.fold(index);
  const frame = (): Frame => at(fold().frames, number);
  const snapshot: Snapshot = {
    virtualElapsedMs: tape.step(index)?.virtualElapsedMs ?? tape.startMs,
    get counts() {
      const countIn = (place: string): number => fold().places.get(place)?.afterStep(number) ?? 0;
      counts ??= freeze(fromEntries([...frame().layout.places].map((place) => [place, countIn(place)])));
      return counts;
    },
    get pools() {
      const usedIn = (name: string): number => fold().pools.get(name)?.afterStep(number) ?? 0;
      const entries = [...frame().layout.capacities];
      pools ??= freeze(
        fromEntries(entries.map(([name, capacity]) => [name, freeze({ capacity, used: usedIn(name) })])),
      );
      return pools;
    },
    work: (workId) => fold().workAt(workId, number),
    works() {
      works ??= freeze([...fold().works.keys()].map(snapshot.work).filter((work) => work !== undefined));
      return works;
    },
    dispatches: () => listOf(frame().tables.table(DISPATCHES)),
    blocked() {
      blocked ??= freeze(explain(snapshot));
      return blocked;
    },
    unroutable: () => snapshot.blocked().filter(({ reason }) => reason === "unroutable"),
    refusals: () => NONE,
  };
  return hideMethods(snapshot, "work", "works", "dispatches", "blocked", "unroutable", "refusals");
}

function noCheckpoint(): never {
  throw new Error("Only an emulation's Steps have checkpoints. Make one of a recording with writeCheckpoint.");
}

export function stepOf(step: ReplayStep, status: RunStatus, snapshot: Snapshot): Step {
  return hideMethods({ ...step, status, snapshot, checkpoint: noCheckpoint }, "checkpoint");
}
