/** A quantity that steps up and down, such as the units of a pool in use, with its peak and its sum over time. */
export class Level {
  peak = 0;
  value = 0;
  private changedMs = 0;
  private areaMs = 0;

  /** The sum leaves out the time before `fromMs`. */
  constructor(private readonly fromMs = 0) {}

  change(by: number, nowMs: number): void {
    this.areaMs = this.totalMs(nowMs);
    this.changedMs = nowMs;
    this.value += by;
    this.peak = Math.max(this.peak, this.value);
  }

  /** Two units held for three milliseconds make six. */
  totalMs(nowMs: number): number {
    return this.areaMs + this.value * Math.max(0, nowMs - Math.max(this.changedMs, this.fromMs));
  }
}
