import { at, deepFreeze, rowAt } from "../common";
import type { Token } from "../events";
import { type Model, tallyEntries } from "../model";
import type { BoardWork, RunningDispatch } from "./board-views";
import type { Commit } from "./ledger/commit";
import { type Dispatch, factTable } from "./ledger/rows";
import { outcomeOf, usageOf } from "./outcome";

export function visitsOf({ net }: Model, { visits }: Token): Record<string, number> {
  return Object.fromEntries(tallyEntries(visits).map(([station, count]) => [at(net.stations, station).name, count]));
}

/** Turns one ledger's rows into public values, each made once, so that what did not change keeps its identity. */
export class Views {
  readonly #made = new WeakMap<object, unknown>();
  readonly #held = new WeakMap<Token, BoardWork>();
  /** Named ids are only ever added, so one index serves every commit. It grows only as far as someone has read. */
  readonly #slots = new Map<string, number>();

  constructor(readonly model: Model) {}

  /** The value for a row or a table, made on first use. */
  memo<View>(key: object, make: () => View): View {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return this.#made.get(key) as View;
  }

  slotOf(workId: string, commit: Commit): number | undefined {
    const generated = this.model.ids.numberIn("work", workId);
    if (generated !== undefined) return generated;
    const table = commit.table(factTable("namedIds"));
    const next = (): readonly [string, number] | undefined => rowAt(table, this.#slots.size);
    for (let row = next(); row; row = next()) this.#slots.set(...row);
    return this.#slots.get(workId);
  }

  work(token: Token, holder: Dispatch | undefined): BoardWork {
    const waiting = this.memo(token, () => this.#describe(token));
    if (!holder) return waiting;
    // A token is consumed once, so it has one holder.
    const held =
      this.#held.get(token) ?? Object.freeze({ ...waiting, dispatchId: this.model.ids.of("dispatch", holder.number) });
    this.#held.set(token, held);
    return held;
  }

  dispatch(dispatch: Dispatch): RunningDispatch {
    return this.memo(dispatch, () => {
      const { script, ids } = this.model;
      const station = this.model.stationFor(dispatch);
      const outcome = outcomeOf(script, dispatch);
      const { activityLabel } = outcome.authored;
      const { cost } = usageOf(outcome, dispatch, station);
      return deepFreeze({
        dispatchId: ids.of("dispatch", dispatch.number),
        workstation: station.name,
        ...(station.worker !== undefined && { worker: station.worker }),
        workIds: dispatch.inputs.slice(0, station.inputs.length).map(({ work }) => work.workId),
        startedElapsedMs: dispatch.startedMs,
        ...(dispatch.dueMs !== undefined && { dueElapsedMs: dispatch.dueMs }),
        ...(activityLabel !== undefined && { activityLabel }),
        ...(cost !== undefined && { cost }),
        ...(station.kind === "approval" && { approvalId: ids.of("approval", dispatch.number) }),
      });
    });
  }

  #describe(token: Token): BoardWork {
    const { work, payload } = token;
    const place = at(this.model.net.places, token.place);
    return deepFreeze({
      workId: work.workId,
      name: work.name,
      workType: place.workType.name,
      state: place.state,
      stateType: place.type,
      requestId: token.requestId,
      traceId: work.traceId,
      rootWorkId: work.rootWorkId,
      ...(work.parent && { parentWorkId: work.parent.workId }),
      ...(work.dependsOn && {
        dependsOn: work.dependsOn.map(({ workId, name, requiredState }) => ({ workId, name, requiredState })),
      }),
      ...(payload !== undefined && { payload }),
      ...(work.tags && { tags: work.tags }),
      visits: visitsOf(this.model, token),
      queuedElapsedMs: token.queuedMs,
    });
  }
}
