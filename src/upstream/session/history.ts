import { at, copyJson, known } from "../../common";
import type { Change, Token } from "../../events";
import { cursorSubjects, type Dispatch, outcomeOf, type RunState, visitsOf } from "../../kernel";
import { type Model, resultOf, type ScenarioOutcome } from "../../model";

export interface FactoryEmulatorNormalizedRelation {
  type: "DEPENDS_ON";
  sourceWorkName: string;
  targetWorkName: string;
  targetWorkId: string;
  requiredState: string;
}

/** One stay of a Work in a place. A consumed entry keeps its old `state`. */
export interface FactoryEmulatorSessionWork {
  /** The submitted name, with `/workstation/index` added for each route taken. */
  submissionId: string;
  name: string;
  workType: string;
  state: string;
  /** The payload. Only a hosted batch can make it anything but text. */
  input?: string;
  parent?: string;
  requestId: string;
  traceId: string;
  tokenId: string;
  workId: string;
  rootWorkId: string;
  visits: Record<string, number>;
  queuedElapsedMs: number;
  lastDispatchElapsedMs?: number;
  relations?: FactoryEmulatorNormalizedRelation[];
  phase: "ready" | "waiting" | "active" | "completed";
  /** On the first input of a dispatch, and kept after it ends. */
  dispatch?: {
    dispatchId: string;
    completionId: string;
    transitionId: string;
    workstation: string;
    worker: string;
    startedElapsedMs: number;
    /** Absent while an approval waits for the host. */
    dueElapsedMs?: number;
    inputTokenIds: string[];
    resources: { name: string; capacity: number }[];
    outcome: ScenarioOutcome & { result: NonNullable<ScenarioOutcome["result"]> };
  };
}

interface Stay {
  token: Token;
  /** Whose numbers the token has. */
  model: Model;
  readonly submissionId: string;
  isOver: boolean;
  holder: { readonly model: Model; readonly dispatch: Dispatch } | undefined;
}

function describeDispatch(model: Model, dispatch: Dispatch): FactoryEmulatorSessionWork["dispatch"] {
  const { script, ids } = model;
  const { number, startedMs, dueMs } = dispatch;
  const { name, worker = "", listedClaims } = model.stationFor(dispatch);
  const { authored } = outcomeOf(script, dispatch);
  return {
    dispatchId: ids.of("dispatch", number),
    completionId: ids.of("completion", number),
    transitionId: name,
    workstation: name,
    worker,
    startedElapsedMs: startedMs,
    ...(dueMs !== undefined && { dueElapsedMs: dueMs }),
    inputTokenIds: dispatch.inputs.map(({ entry }) => ids.of("token", entry)),
    resources: listedClaims.map(({ pool, units }) => ({ name: pool.name, capacity: units })),
    outcome: {
      ...(dueMs !== undefined && { durationMs: dueMs - startedMs }),
      ...copyJson(authored),
      result: resultOf(authored),
    },
  };
}

function describeStay(
  { model, token, submissionId, isOver, holder }: Stay,
  blocked: ReadonlySet<string>,
): FactoryEmulatorSessionWork {
  const { work } = token;
  const place = at(model.net.places, token.place);
  const parent = work.parent?.workId ?? work.parentLabel;
  const inPlace = place.isFinished ? "completed" : blocked.has(work.workId) ? "waiting" : "ready";
  return {
    submissionId,
    name: work.name,
    workType: place.workType.name,
    state: place.state,
    ...(token.payload !== undefined && { input: copyJson(token.payload) as string }),
    ...(parent !== undefined && { parent }),
    requestId: token.requestId,
    traceId: work.traceId,
    tokenId: model.ids.of("token", token.entry),
    workId: work.workId,
    rootWorkId: work.rootWorkId,
    visits: visitsOf(model, token),
    queuedElapsedMs: token.queuedMs,
    ...(token.firstDoneMs !== undefined && { lastDispatchElapsedMs: token.firstDoneMs }),
    ...(work.dependsOn && {
      relations: work.dependsOn.map(({ name, workId, requiredState }) => ({
        type: "DEPENDS_ON" as const,
        sourceWorkName: work.name,
        targetWorkName: name,
        targetWorkId: workId,
        requiredState,
      })),
    }),
    phase: isOver ? "completed" : holder ? "active" : inPlace,
    ...(holder?.dispatch.inputs[0]?.entry === token.entry && {
      dispatch: describeDispatch(holder.model, holder.dispatch),
    }),
  };
}

/** The kernel keeps no history. This is the session's own, folded from the changes of its batches when asked for. */
export class StayHistory {
  /** By entry number. */
  readonly #stays = new Map<number, Stay>();
  readonly #bySlot = new Map<number, Stay>();
  readonly #cursors = new Map<string, number>();

  constructor(
    private model: Model,
    stored: RunState | undefined,
    batches: readonly (readonly Change[])[],
  ) {
    for (const token of stored?.works ?? []) this.#enter(token);
    for (const dispatch of stored?.dispatches ?? []) this.#hold(dispatch);
    for (const change of batches.flat()) {
      if (change.type === "entered") this.#enter(change.token);
      else if (change.type === "replaced") this.model = change.model;
      else if (change.type === "left") known(this.#bySlot.get(change.token.work.slot)).isOver = true;
      else if (change.type === "started" && "rule" in change.dispatch) this.#hold(change.dispatch as Dispatch);
    }
  }

  /** `blocked` holds the ids of the Work that is waiting rather than ready. */
  works(blocked: ReadonlySet<string>): FactoryEmulatorSessionWork[] {
    return [...this.#stays.values()]
      .sort((a, b) => a.token.entry - b.token.entry)
      .map((stay) => describeStay(stay, blocked));
  }

  ruleCursors(): Record<string, number> {
    return Object.fromEntries(this.#cursors);
  }

  #enter(token: Token): void {
    const { slot } = token.work;
    const before = this.#bySlot.get(slot);
    if (before && before.token.entry === token.entry) {
      before.token = token;
      before.model = this.model;
      return;
    }
    if (before) before.isOver = true;
    let submissionId = before?.submissionId ?? token.work.name;
    const { viaEntry: entry, viaStation: station = 0, viaRoute: route } = token;
    if (entry !== undefined) {
      submissionId = `${this.#stays.get(entry)?.submissionId ?? token.work.name}/${at(this.model.net.stations, station).name}/${route}`;
    }
    const stay = { token, model: this.model, submissionId, isOver: false, holder: undefined };
    this.#stays.set(token.entry, stay);
    this.#bySlot.set(slot, stay);
  }

  #hold(dispatch: Dispatch): void {
    for (const { work } of dispatch.inputs) {
      const stay = this.#bySlot.get(work.slot);
      if (stay) stay.holder = { model: this.model, dispatch };
    }
    if (dispatch.own) return;
    const { id, scope } = at(this.model.script.rules, dispatch.rule);
    if (id === undefined) return;
    const { names } = cursorSubjects(
      scope,
      at(this.model.net.stations, dispatch.station),
      dispatch.inputs,
      (_, workId) => workId,
    );
    const key = `${id}:${JSON.stringify(names.sort())}`;
    this.#cursors.set(key, (this.#cursors.get(key) ?? 0) + 1);
  }
}
