import { hostedOrder } from "../../schedulers";
import { rowAt, rowsOf } from "../common";
import type { Token } from "../events";
import type { Model } from "../model";
import type { Blockage, RestingBoard } from "./blockage";
import { blockedView } from "./blocked";
import type { BlockedWork, BoardWork, RefusedSubmission, RunningDispatch, Snapshot } from "./board-views";
import type { Commit } from "./ledger/commit";
import { COUNTS, type Dispatch, type Facts, factTable, HOLDS, POOLS, WORKS } from "./ledger/rows";
import { openRun } from "./run";
import { Views } from "./views";

const { freeze } = Object;

/** A commit's public face. Making one costs nothing: each part is worked out when it is first read. */
export class LedgerSnapshot implements Snapshot {
  /** Own properties, so that a clone has them too. */
  static readonly #PARTS: PropertyDescriptorMap = {
    counts: {
      enumerable: true,
      get(this: LedgerSnapshot) {
        return this.#counts();
      },
    },
    pools: {
      enumerable: true,
      get(this: LedgerSnapshot) {
        return this.#pools();
      },
    },
  };

  readonly virtualElapsedMs: number;
  declare readonly counts: Snapshot["counts"];
  declare readonly pools: Snapshot["pools"];
  readonly #commit: Commit;
  readonly #views: Views;
  #works: readonly BoardWork[] | undefined;
  #blockages: readonly Blockage[] | undefined;
  #blocked: readonly BlockedWork[] | undefined;

  constructor(commit: Commit, views: Views) {
    this.virtualElapsedMs = commit.counters.nowMs;
    this.#commit = commit;
    this.#views = views;
    freeze(Object.defineProperties(this, LedgerSnapshot.#PARTS));
  }

  /** The board behind a snapshot that the kernel made, for our own analyses. */
  static boardOf(snapshot: Snapshot): RestingBoard {
    const own = snapshot as LedgerSnapshot;
    return { state: () => own.#commit.state(), blockages: () => own.#diagnose() };
  }

  static commitOf(snapshot: Snapshot): Commit {
    return (snapshot as LedgerSnapshot).#commit;
  }

  /** The Factory and the scenario in force, with the capacities that the host has set. */
  static modelOf(snapshot: Snapshot): Model {
    return (snapshot as LedgerSnapshot).#views.model;
  }

  /** Those that a Work has of its own. */
  static argumentsOf(snapshot: Snapshot, workId: string): Token["work"]["args"] {
    return (snapshot as LedgerSnapshot).#token(workId)?.work.args;
  }

  #counts(): Snapshot["counts"] {
    const table = this.#commit.table(COUNTS);
    const { places } = this.#views.model.net;
    return this.#views.memo(table, () =>
      freeze(Object.fromEntries(places.map(({ id, index }) => [id, rowAt<number>(table, index) ?? 0]))),
    );
  }

  #pools(): Snapshot["pools"] {
    const table = this.#commit.table(POOLS);
    const { pools } = this.#views.model.net;
    return this.#views.memo(table, () =>
      freeze(
        Object.fromEntries(
          pools.map(({ name, index, capacity }) => [
            name,
            freeze({ capacity, used: rowAt<number>(table, index) ?? 0 }),
          ]),
        ),
      ),
    );
  }

  work(workId: string): BoardWork | undefined {
    const token = this.#token(workId);
    return token && this.#view(token);
  }

  #token(workId: string): Token | undefined {
    const slot = this.#views.slotOf(workId, this.#commit);
    const token = slot === undefined ? undefined : rowAt<Token>(this.#commit.table(WORKS), slot);
    return token?.work.workId === workId ? token : undefined;
  }

  works(): readonly BoardWork[] {
    this.#works ??= freeze(rowsOf<Token>(this.#commit.table(WORKS)).map((token) => this.#view(token)));
    return this.#works;
  }

  dispatches(): readonly RunningDispatch[] {
    return this.#views.memo(this.#commit.table(HOLDS), () =>
      freeze(this.#commit.dispatches().map((dispatch) => this.#views.dispatch(dispatch))),
    );
  }

  blocked(): readonly BlockedWork[] {
    const { net } = this.#views.model;
    this.#blocked ??= freeze([...this.#diagnose().map((one) => blockedView(one, net)), ...this.unroutable()]);
    return this.#blocked;
  }

  unroutable(): readonly BlockedWork[] {
    return this.#facts("unroutable");
  }

  refusals(): readonly RefusedSubmission[] {
    return this.#facts("refusals");
  }

  #diagnose(): readonly Blockage[] {
    // No policy changes what can start.
    this.#blockages ??= openRun(this.#views.model, {
      from: this.#commit.state(),
      policy: hostedOrder,
      keepsRows: false,
    }).blockages();
    return this.#blockages;
  }

  #view(token: Token): BoardWork {
    return this.#views.work(token, rowAt<Dispatch>(this.#commit.table(HOLDS), token.work.slot));
  }

  #facts<Name extends keyof Facts>(name: Name): readonly Facts[Name][] {
    const table = this.#commit.table(factTable(name));
    return this.#views.memo(table, () => freeze(rowsOf<[string, Facts[Name]]>(table).map(([, value]) => value)));
  }
}

/** Makes the snapshots of one run's commits. What did not change keeps its identity from one to the next. */
export function snapshotsOf(model: Model): (commit: Commit) => Snapshot {
  const views = new Views(model);
  return (commit) => new LedgerSnapshot(commit, views);
}
