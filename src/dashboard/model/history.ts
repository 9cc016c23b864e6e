import { Subject, zip } from "rxjs";
import type { FactoryDefinition, FactoryEvent, WorkStateType } from "../..";
import {
  type Board,
  type BoardChange,
  board,
  type DispatchSpan,
  dispatchSpans,
  type PoolUse,
  type ProjectedWork,
  poolUse,
  type QueueDepth,
  queueDepth,
} from "../../entries/operators";
import { lastAtMost, Series } from "./series";

/** A dispatch that has ended. It keeps nothing of its events, which are most of a run's size. */
export interface EndedDispatch {
  readonly workstation: string;
  readonly workIds: readonly string[];
  readonly startMs: number;
  readonly endMs: number;
  readonly outcome: DispatchSpan["outcome"];
  /** Its label, feedback and error. */
  readonly remark: string;
}

export interface WorkChange extends BoardChange {
  readonly frame: number;
  /** The dispatch whose end made the change. */
  readonly span: EndedDispatch | undefined;
  /** Set if it was moved by no dispatch. */
  readonly move: FactoryEvent<"WORK_STATE_CHANGE">["payload"] | undefined;
}

interface WorkLog {
  /** As it first appeared. */
  readonly work: ProjectedWork;
  readonly changes: WorkChange[];
}

type Batch = readonly FactoryEvent[];

const MAX_REMARK_LENGTH = 2_000;

export function placeName({ workType, state }: { workType: string; state: string | undefined }): string {
  return `${workType}:${state ?? "unknown"}`;
}

export function entryOf<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

function endedOf(span: DispatchSpan): EndedDispatch {
  const { workstation, workIds, startedElapsedMs, virtualElapsedMs, outcome, response } = span;
  const { selectedClassificationLabel, feedback, error } = response?.payload ?? {};
  const remark = [selectedClassificationLabel, feedback, error].filter(Boolean).join(" · ").slice(0, MAX_REMARK_LENGTH);
  return { workstation, workIds, startMs: startedElapsedMs, endMs: virtualElapsedMs, outcome, remark };
}

/** The projections of a run, indexed so that any moment can be shown at once. A frame is one batch. It only grows. */
export class RunHistory {
  readonly boards: Board[] = [];
  readonly works = new Map<string, WorkLog>();
  readonly spans: EndedDispatch[] = [];
  readonly spansById = new Map<string, EndedDispatch>();
  readonly workstationsByDispatch = new Map<string, string>();
  /** By Work type, how often its Work has changed. */
  readonly traffic = new Map<string, number>();
  readonly places = new Map<string, Series>();
  /** Only the places that have held Work. */
  readonly stateTypes = new Map<string, WorkStateType | undefined>();
  readonly pools = new Map<string, Series>();
  readonly finished = { TERMINAL: new Series(), FAILED: new Series() };
  eventCount = 0;

  readonly #batches$ = new Subject<{ events: Batch; factory: FactoryDefinition | undefined }>();
  /** By Work, the dispatches that ended in the batch in hand and took or made it. */
  readonly #ended = new Map<string, EndedDispatch[]>();
  #failure: unknown;

  constructor(readonly factory: FactoryDefinition | undefined) {
    const batches$ = this.#batches$;
    const error = (cause: unknown): void => {
      this.#failure = cause;
    };
    // First, so that a batch's spans are known when its changes are filed.
    batches$.pipe(dispatchSpans()).subscribe({ next: (span) => this.#addSpan(span), error });
    zip(batches$, batches$.pipe(board()), batches$.pipe(queueDepth()), batches$.pipe(poolUse())).subscribe({
      next: ([{ events }, now, depth, use]) => {
        this.#addChanges(events, now);
        this.#addLevels(depth, use);
        this.boards.push(now);
      },
      error,
    });
  }

  add(events: Batch): void {
    this.eventCount += events.length;
    this.#batches$.next({ events, factory: this.factory });
    this.#ended.clear();
    if (this.#failure) throw this.#failure;
  }

  timeOf(frame: number): number {
    return this.boards[frame]?.virtualElapsedMs ?? 0;
  }

  /** The last frame at or before a time. */
  frameAt(atMs: number): number {
    return lastAtMost(this.boards.length, (frame) => this.timeOf(frame), atMs);
  }

  #addSpan(ended: DispatchSpan): void {
    const span = endedOf(ended);
    this.spans.push(span);
    if (ended.dispatchId !== undefined) this.spansById.set(ended.dispatchId, span);
    const outputIds = ended.response?.payload.outputWork?.map(({ workId }) => workId) ?? [];
    for (const workId of new Set([...span.workIds, ...outputIds])) entryOf(this.#ended, workId, () => []).push(span);
  }

  #addChanges(events: Batch, { changes }: Board): void {
    const moves = new Map<string, WorkChange["move"]>();
    for (const { type, context, payload } of events) {
      if (type === "WORK_STATE_CHANGE") moves.set(payload.workId, payload);
      if (type === "DISPATCH_REQUEST") this.workstationsByDispatch.set(context.dispatchId ?? "", payload.transitionId);
    }
    for (const { before, after } of changes) {
      const work = after ?? before;
      if (!work) continue;
      const span = after?.dispatchId === undefined ? this.#ended.get(work.workId)?.shift() : undefined;
      const move = span || !before ? undefined : moves.get(work.workId);
      const log = entryOf(this.works, work.workId, () => ({ work, changes: [] }));
      log.changes.push({ before, after, frame: this.boards.length, span, move });
      this.traffic.set(work.workType, (this.traffic.get(work.workType) ?? 0) + 1);
      this.stateTypes.set(placeName(work), work.stateType);
    }
  }

  #addLevels({ counts, virtualElapsedMs: atMs }: QueueDepth, { pools }: PoolUse): void {
    const frame = this.boards.length;
    const finished = { TERMINAL: 0, FAILED: 0 };
    for (const [place, type] of this.stateTypes) {
      const count = counts[place] ?? 0;
      entryOf(this.places, place, () => new Series()).record(frame, atMs, count);
      if (type === "TERMINAL" || type === "FAILED") finished[type] += count;
    }
    this.finished.TERMINAL.record(frame, atMs, finished.TERMINAL);
    this.finished.FAILED.record(frame, atMs, finished.FAILED);
    for (const [pool, { used }] of Object.entries(pools)) {
      entryOf(this.pools, pool, () => new Series()).record(frame, atMs, used);
    }
  }
}
