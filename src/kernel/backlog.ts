import type { Model, Station } from "../model";
import type { TrackedWork } from "./board";
import { sourceKey, type Timetable } from "./timetable";

function takesAll({ inputs, schedule, constraints }: Station): boolean {
  return inputs.length === 1 && !schedule && constraints.length === 0;
}

/** What is left of the submitted Work and all that came of it, for `endWhen: backlog-done`. */
export class Backlog {
  readonly #open = new Set<TrackedWork>();
  /** By place: whether Work that waits there is done with. */
  readonly #rests: readonly boolean[];
  /** The arrivals before this one have had their last turn. */
  #firstLiveArrival = 0;

  constructor(
    private readonly model: Model,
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
    if (!token.work.isScheduled && !isGone && (dispatch || !this.#rests[token.place])) this.#open.add(tracked);
    else this.#open.delete(tracked);
  }

  get isDone(): boolean {
    if (this.#open.size > 0) return false;
    for (; this.#firstLiveArrival < this.model.script.arrivals.length; this.#firstLiveArrival++) {
      if (this.timetable.get(sourceKey("arrival", this.#firstLiveArrival))) return false;
    }
    return true;
  }
}
