import { setImmediate } from "node:timers/promises";
import { safeText } from "./safe-text";
import { truncate } from "./width";

export interface ProgressStream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

const YIELD_EVERY_MS = 100;
const QUIET_START_MS = 500;
const ERASE_LINE = "\r\u001b[K";

/** Lets a long, synchronous job hear signals, and shows its progress on a terminal. */
export class Pacer {
  private readonly startedMs: number;
  private yieldedMs: number;
  private isShown = false;

  /** With no `stream`, or one that is not a terminal, it only yields. */
  constructor(
    private readonly describe: () => string,
    private readonly stream: ProgressStream | undefined,
    private readonly nowMs: () => number = Date.now,
  ) {
    this.startedMs = nowMs();
    this.yieldedMs = this.startedMs;
  }

  /** Call it often. Mostly it returns nothing, and the job goes on without the cost of a promise. */
  pace(): Promise<void> | undefined {
    const nowMs = this.nowMs();
    if (Math.abs(nowMs - this.yieldedMs) < YIELD_EVERY_MS) return undefined;
    this.yieldedMs = nowMs;
    if (this.stream?.isTTY && nowMs - this.startedMs >= QUIET_START_MS) {
      this.stream.write(ERASE_LINE + truncate(safeText(this.describe()), (this.stream.columns || 80) - 1));
      this.isShown = true;
    }
    return setImmediate();
  }

  /** Erases the progress line, to make way for other output. */
  clear(): void {
    if (this.isShown) this.stream?.write(ERASE_LINE);
    this.isShown = false;
  }
}
