import type { VirtualTimeScheduler } from "rxjs";

/** Real time after which a flush gives way to timers, I/O and painting. */
const SLICE_MS = 50;
/** A run of fewer instants never gives way, however slow the machine. */
const INSTANTS_PER_LOOK = 16;

/** A message, since browsers slow the timers of a hidden tab. Some test environments have no channels. */
function inNextTask(work: () => void): void {
  if (typeof MessageChannel === "undefined") {
    setTimeout(work);
    return;
  }
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    work();
  };
  port2.postMessage(undefined);
}

/** Flushes a virtual scheduler from a microtask. Those run before timers and I/O, so it gives way now and then. */
export class Flusher {
  #isDue = false;
  #instants = 0;
  /** A slice spans flushes, since with an async sink each is short and the next follows at once. */
  #sliceStartMs: number | undefined;
  /** How far the flush under way may go; -Infinity between flushes, and once its slice is over. */
  #lastFrame = -Infinity;

  constructor(private readonly scheduler: VirtualTimeScheduler) {}

  request(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => this.#flush());
  }

  /** Whether the flush under way would go on to this frame. */
  mayReach(frame: number): boolean {
    if (frame > this.#lastFrame) return false;
    if (this.#isSliceOver(this.#sliceStartMs ?? 0)) this.#lastFrame = -Infinity;
    return frame <= this.#lastFrame;
  }

  #flush(): void {
    const { scheduler } = this;
    const { actions, maxFrames } = scheduler;
    let isCutShort = false;
    this.#sliceStartMs ??= Date.now();
    this.#lastFrame = maxFrames;
    try {
      for (let next = actions[0]; next && next.delay <= maxFrames; next = actions[0]) {
        isCutShort = this.#lastFrame === -Infinity || this.#isSliceOver(this.#sliceStartMs);
        if (isCutShort) break;
        scheduler.maxFrames = next.delay;
        scheduler.flush();
      }
    } finally {
      scheduler.maxFrames = maxFrames;
      this.#lastFrame = -Infinity;
      this.#isDue = isCutShort;
    }
    if (!isCutShort) return;
    this.#sliceStartMs = undefined;
    inNextTask(() => this.#flush());
  }

  #isSliceOver(startMs: number): boolean {
    return ++this.#instants % INSTANTS_PER_LOOK === 0 && Math.abs(Date.now() - startMs) >= SLICE_MS;
  }
}
