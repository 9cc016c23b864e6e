import { DAY_MS } from "../common";
import type { Model, Station } from "../model";
import type { RestingBoard } from "./blockage";
import type { Board, TrackedWork } from "./board";
import { movableWork } from "./prospects/stranded";
import { sourceKey, type Timetable } from "./timetable";

/** The backlog is first examined once it has stood still for this share of the run so far. */
const FIRST_STANDSTILL = 1 / 16;
/** Once some of it is stranded, the rest is waited for so long: a weekly schedule still gets its turn. */
const PATIENCE_MS = 8 * DAY_MS;

function takesAll({ inputs, schedule, constraints }: Station): boolean {
  return inputs.length === 1 && !schedule && constraints.length === 0;
}

/** What is left of the submitted Work and all that came of it, for `endWhen: backlog-done`. */
export class Backlog {
  readonly #open = new Set<TrackedWork>();
  /** Those of them that are in a dispatch which will end. */
  readonly #running = new Set<TrackedWork>();
  /** When Work of it that is on the board last entered a place. Undefined if that Work has left. */
  #movedMs: number | undefined = 0;
  /** By place: whether Work that waits there is done with. */
  readonly #rests: readonly boolean[];
  /** The arrivals before this one have had their last turn. */
  #firstLiveArrival = 0;

  constructor(
    private readonly model: Model,
    private readonly board: Board,
    private readonly timetable: Timetable,
  ) {
    const { net, script } = model;
    const onward = new Set(net.stations.filter(takesAll).flatMap(({ inputs }) => inputs));
    // A controller stays in its place for as long as its timer runs.
    const controlling = new Set(net.stations.flatMap((one) => (one.schedule?.kind === "controller" ? one.inputs : [])));
    this.#rests = net.places.map(
      (place) => script.parked.has(place.id) || controlling.has(place) || (place.isFinished && !onward.has(place)),
    );
  }

  /** For each Work that has changed. */
  note(tracked: TrackedWork): void {
    const { token, isGone, dispatch } = tracked;
    if (token.work.isScheduled) return;
    if (!isGone && (dispatch || !this.#rests[token.place])) this.#open.add(tracked);
    else this.#open.delete(tracked);
    if (!isGone && dispatch?.dueMs !== undefined) this.#running.add(tracked);
    else this.#running.delete(tracked);
    if (this.#movedMs !== undefined && token.queuedMs >= this.#movedMs) {
      this.#movedMs = isGone ? undefined : token.queuedMs;
    }
  }

  /** How the run ends, if it does so now. For a quiet instant, after which nothing happens until `nextMs`. */
  endingAt(nowMs: number, nextMs: number, resting: RestingBoard): "finished" | "stuck" | undefined {
    if (this.#running.size > 0 || this.#awaitsArrivals()) return undefined;
    if (this.#open.size === 0) return "finished";
    if (nextMs === Infinity) return undefined;
    const movedMs = this.#lastMoveMs();
    // Examining costs a pass over the board, so it is done each time that the standstill doubles. The times follow
    // from the board alone, so a run that goes on from a checkpoint ends at the same one.
    let standstillMs = Math.max(1, movedMs * FIRST_STANDSTILL);
    while (movedMs + standstillMs <= nowMs) standstillMs *= 2;
    if (movedMs + standstillMs > nextMs) return undefined;
    const movable = movableWork(this.model, resting.state(), resting, false);
    const staying = [...this.#open].filter(({ token }) => !movable.has(token));
    const isStranded = staying.some(({ token, dispatch }) => dispatch || !this.board.placeOf(token).isFinished);
    if (staying.length === this.#open.size) return isStranded ? "stuck" : "finished";
    return isStranded && nowMs - movedMs > PATIENCE_MS ? "stuck" : undefined;
  }

  #lastMoveMs(): number {
    this.#movedMs ??= this.board
      .works()
      .reduce((latestMs, { token }) => (token.work.isScheduled ? latestMs : Math.max(latestMs, token.queuedMs)), 0);
    return this.#movedMs;
  }

  #awaitsArrivals(): boolean {
    for (; this.#firstLiveArrival < this.model.script.arrivals.length; this.#firstLiveArrival++) {
      if (this.timetable.get(sourceKey("arrival", this.#firstLiveArrival))) return true;
    }
    return false;
  }
}
