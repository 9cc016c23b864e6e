import type { Span } from "../../entries/state";
import { groupsOf } from "../common/groups";

export interface Bar {
  readonly span: Span;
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
  /** Where a dispatch that still runs is drawn to. */
  readonly endMs: number;
}

const MAX_ROWS = 60;
/** More dispatches at once than this are drawn over each other. */
const MAX_LANES = 16;
const [MIN_LANE_PX, MAX_LANE_PX, ROOMY_ROW_PX, ROW_PADDING_PX] = [4, 14, 48, 5];
const MIN_BAR_PX = 2;

/** Gives each span the first lane that is free, or else the one that is free soonest. */
function lanesOf(spans: readonly Span[]): { lanes: number[]; laneCount: number } {
  const freeAtMs: number[] = [];
  const lanes = spans.map(({ startMs, endMs = Infinity }) => {
    let lane = freeAtMs.findIndex((atMs) => atMs <= startMs);
    if (lane < 0) lane = freeAtMs.length < MAX_LANES ? freeAtMs.length : freeAtMs.indexOf(Math.min(...freeAtMs));
    freeAtMs[lane] = Math.max(endMs, freeAtMs[lane] ?? 0);
    return lane;
  });
  return { lanes, laneCount: freeAtMs.length };
}

/** A row for each workstation that fired, in the Factory's order. */
export function timelineRows(
  spans: readonly Span[],
  workstations: readonly string[],
): { rows: TimelineRow[]; heightPx: number; leftOut: number } {
  const fired = [...groupsOf(spans, ({ workstation }) => workstation, workstations)].filter(
    ([, spans]) => spans.length > 0,
  );
  let bottomPx = 0;
  const rows = fired.slice(0, MAX_ROWS).map(([workstation, spans]): TimelineRow => {
    const { lanes, laneCount } = lanesOf(spans);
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
  return [insidePx, Math.max(insidePx + MIN_BAR_PX, Math.round(xOf(span.endMs ?? window.endMs, window)) - 1)];
}

/** The nearest bar in the row at a point, if one is within reach: a finger is far wider than most bars. */
export function barNear(
  rows: readonly TimelineRow[],
  window: TimeWindow,
  { xPx, yPx, reachPx }: { xPx: number; yPx: number; reachPx: number },
): Bar | undefined {
  let nearest: Bar | undefined;
  let nearestPx = reachPx;
  for (const bar of rows.findLast(({ topPx }) => topPx <= yPx)?.bars ?? []) {
    const [leftPx, rightPx] = edgesOf(bar, window);
    const acrossPx = Math.max(0, leftPx - xPx, xPx - rightPx);
    const distancePx = Math.hypot(acrossPx, Math.max(0, bar.topPx - yPx, yPx - bar.topPx - bar.heightPx));
    if (distancePx <= nearestPx) [nearest, nearestPx] = [bar, distancePx];
  }
  return nearest;
}

/** The bars as one SVG path. In a long run most fall on pixels that their lane has covered, and add nothing to it. */
export function pathOf(bars: readonly Bar[], window: TimeWindow): string {
  const coveredToPx = new Map<number, number>();
  let path = "";
  for (const bar of bars) {
    const [leftPx, rightPx] = edgesOf(bar, window);
    const fromPx = Math.max(leftPx, coveredToPx.get(bar.topPx) ?? 0);
    const toPx = Math.min(rightPx, window.widthPx);
    if (toPx <= fromPx) continue;
    path += `M${fromPx},${bar.topPx}H${toPx}v${bar.heightPx}H${fromPx}z`;
    coveredToPx.set(bar.topPx, toPx);
  }
  return path;
}
