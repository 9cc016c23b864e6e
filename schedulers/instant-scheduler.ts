import { type SchedulerAction, type Subscription, VirtualTimeScheduler } from "rxjs";
import { Flusher } from "./flusher";

/**
 * Virtual time that runs by itself, as fast as it can: it flushes on a microtask whenever it has work. About every
 * 50 ms of real time it gives way to timers and I/O, between two instants.
 */
export class InstantScheduler extends VirtualTimeScheduler {
  readonly #flusher = new Flusher(this);

  override schedule<T>(work: (this: SchedulerAction<T>, state?: T) => void, delay = 0, state?: T): Subscription {
    const action = super.schedule(work, delay, state);
    this.#flusher.request();
    return action;
  }
}
