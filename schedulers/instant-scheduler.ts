import { type SchedulerAction, type Subscription, VirtualTimeScheduler } from "rxjs";

/**
 * Virtual time that runs by itself, as fast as it can. A plain `VirtualTimeScheduler` stalls without a word once
 * anything is scheduled after its `flush()` has returned, as happens after an async write. This one flushes on a
 * microtask whenever it has work.
 *
 * Hazard: microtasks run before timers and I/O. A long run holds up both unless its sink waits for one now and then.
 */
export class InstantScheduler extends VirtualTimeScheduler {
  #isFlushDue = false;

  override schedule<T>(work: (this: SchedulerAction<T>, state?: T) => void, delay = 0, state?: T): Subscription {
    const action = super.schedule(work, delay, state);
    if (!this.#isFlushDue) {
      this.#isFlushDue = true;
      queueMicrotask(() => {
        try {
          this.flush();
        } finally {
          this.#isFlushDue = false;
        }
      });
    }
    return action;
  }
}
