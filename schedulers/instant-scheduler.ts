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

  /** From inside an action: moves the clock on, unless something else is due first. That saves scheduling a wake-up. */
  skipTo(frame: number): boolean {
    if ((this.actions[0]?.delay ?? Infinity) <= frame || !this.#flusher.mayReach(frame)) return false;
    this.frame = frame;
    return true;
  }
}
