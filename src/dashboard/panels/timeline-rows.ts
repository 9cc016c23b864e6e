import { type EndedDispatch, entryOf } from "../model/history";
import type { Run } from "../model/run";

export interface Bar {
  readonly span: EndedDispatch;
  readonly topPx: number;
  readonly heightPx: number;
}

export interface TimelineRow {
  readonly workstation: string;
  readonly topPx: number;
  readonly heightPx: number;
  /** In order of start. */
  readonly bars: readonly Bar[];
}

/** The stretch of time that is drawn, and how wide. */
export interface TimeWindow {
  readonly fromMs: number;
  readonly lengthMs: number;
  readonly widthPx: number;
}

const MAX_ROWS = 60;
/** More dispatches at once than this are drawn over each other. */
const MAX_LANES = 16;
const [MIN_LANE_PX, MAX_LANE_PX, ROOMY_ROW_PX, ROW_PADDING_PX] = [4, 14, 48, 5];
const MIN_BAR_PX = 2;

function spansByWorkstation({ history, lastFrame, endMs }: Run): Map<string, EndedDispatch[]> {
  const running = (history.boards[lastFrame]?.dispatches() ?? []).map(
    ({ workstation, workIds, startedElapsedMs: startMs }): EndedDispatch => {
      return { workstation, workIds, startMs, endMs, outcome: undefined, remark: "" };
    },
  );
  const groups = new Map<string, EndedDispatch[]>(history.factory?.workstations?.map(({ name }) => [name, []]));
  for (const span of [...history.spans, ...running]) entryOf(groups, span.workstation, () => []).push(span);
  return groups;
}

/** Gives each span the first lane that is free, or else the one that is free soonest. */
function lanesOf(spans: readonly EndedDispatch[]): { lanes: number[]; laneCount: number } {
  const freeAtMs: number[] = [];
  const lanes = spans.map(({ startMs, endMs }) => {
    let lane = freeAtMs.findIndex((atMs) => atMs <= startMs);
    if (lane < 0) lane = freeAtMs.length < MAX_LANES ? freeAtMs.length : freeAtMs.indexOf(Math.min(...freeAtMs));
    freeAtMs[lane] = Math.max(endMs, freeAtMs[lane] ?? 0);
    return lane;
  });
  return { lanes, laneCount: freeAtMs.length };
}

/** A row for each workstation that fired, in the Factory's order. */
export function timelineRows(run: Run): { rows: TimelineRow[]; heightPx: number; leftOut: number } {
  const fired = [...spansByWorkstation(run)].filter(([, spans]) => spans.length > 0);
  let bottomPx = 0;
  const rows = fired.slice(0, MAX_ROWS).map(([workstation, spans]): TimelineRow => {
    const { lanes, laneCount } = lanesOf(spans.sort((a, b) => a.startMs - b.startMs));
    const lanePx = Math.max(MIN_LANE_PX, Math.min(MAX_LANE_PX, Math.floor(ROOMY_ROW_PX / laneCount)));
    const topPx = bottomPx;
    bottomPx += laneCount * lanePx + 2 * ROW_PADDING_PX;
    const bars = spans.map((span, index) => ({
      span,
      topPx: topPx + ROW_PADDING_PX + (lanes[index] ?? 0) * lanePx,
      heightPx: lanePx - 1,
    }));
    return { workstation, topPx, heightPx: bottomPx - topPx, bars };
  });
  return { rows, heightPx: bottomPx, leftOut: fired.length - rows.length };
}

export function xOf(atMs: number, { fromMs, lengthMs, widthPx }: TimeWindow): number {
  return ((atMs - fromMs) / lengthMs) * widthPx;
}

/** A bar's left and right edge, with a gap before the next, and never too thin to see. */
export function edgesOf({ span }: Bar, window: TimeWindow): [leftPx: number, rightPx: number] {
  const leftPx = Math.round(xOf(span.startMs, window));
  const insidePx = leftPx === window.widthPx ? leftPx - MIN_BAR_PX : leftPx;
  return [insidePx, Math.max(insidePx + MIN_BAR_PX, Math.round(xOf(span.endMs, window)) - 1)];
}

export function barAt(rows: readonly TimelineRow[], window: TimeWindow, xPx: number, yPx: number): Bar | undefined {
  return rows
    .findLast(({ topPx }) => topPx <= yPx)
    ?.bars.findLast((bar) => {
      if (yPx < bar.topPx || yPx > bar.topPx + bar.heightPx + 1) return false;
      const [leftPx, rightPx] = edgesOf(bar, window);
      return xPx >= leftPx - 1 && xPx <= rightPx + 1;
    });
}
