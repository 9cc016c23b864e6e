import type { History } from "../../entries/state";

const STEPS = 256;

/** Where a time axis ends. While the clock runs ahead of the history it grows by steps, so that few ticks redraw it. */
export function drawnEndMs({ endMs }: History, atMs: number): number {
  if (atMs <= endMs) return endMs;
  const stepMs = 2 ** Math.floor(Math.log2(atMs / STEPS));
  return Math.ceil(atMs / stepMs) * stepMs;
}
