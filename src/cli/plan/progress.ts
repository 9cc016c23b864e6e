import { countText } from "../../common";
import { counted, durationText } from "../terminal/format";
import { Pacer, type ProgressStream } from "../terminal/pacer";

const REDRAW_MS = 200;

/** A line on a terminal that says how many runs are done. It is redrawn by a timer, since one run may take long. */
export class PlanProgress {
  private readonly startedMs = Date.now();
  private readonly pacer: Pacer;
  private readonly redraws: NodeJS.Timeout;
  private latest = { doneRuns: 0, totalRuns: 0 };

  constructor(activity: string, stream: ProgressStream) {
    this.pacer = new Pacer(() => `${activity}: ${this.describe()}. Ctrl-C stops it.`, stream);
    this.redraws = setInterval(() => this.pacer.pace(), REDRAW_MS).unref();
  }

  readonly update = (latest: { doneRuns: number; totalRuns: number }): void => {
    this.latest = latest;
  };

  readonly stop = (): void => {
    clearInterval(this.redraws);
    this.pacer.clear();
  };

  private describe(): string {
    const { doneRuns, totalRuns } = this.latest;
    if (doneRuns === 0) return "the first run has yet to end";
    const leftSeconds = Math.ceil(((Date.now() - this.startedMs) * (totalRuns - doneRuns)) / doneRuns / 1_000);
    return `${countText(doneRuns)} of ${counted(totalRuns, "run")}, about ${durationText(1_000 * leftSeconds)} left`;
  }
}
