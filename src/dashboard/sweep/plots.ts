import type { Estimate, SweepPoint } from "../../entries/analysis";
import { DURATION_AXIS, NUMBER_AXIS, percentText, SHARE_AXIS } from "../../react";
import type { Axis, ChartSeries } from "../shared/chart";

/** Points that differ in one setting alone. */
export interface Line {
  readonly name: string;
  readonly points: readonly SweepPoint[];
}

interface Plot {
  readonly title: string;
  readonly yAxis: Axis;
  readonly series: readonly ChartSeries[];
}

type Figure = (point: SweepPoint) => Estimate | null | undefined;

/** Failures are often rare, so this one ends at the largest share. */
const SMALL_SHARE_AXIS: Axis = { format: percentText, increments: [0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1] };

const TOTALS: readonly [title: string, Axis, Figure][] = [
  ["Chance of keeping the deadline", SHARE_AXIS, ({ withinDeadline }) => withinDeadline],
  ["Chance of keeping the budget", SHARE_AXIS, ({ withinBudget }) => withinBudget],
  ["Lead time", DURATION_AXIS, ({ leadTimeMs }) => leadTimeMs],
  ["Total time", DURATION_AXIS, ({ virtualElapsedMs }) => virtualElapsedMs],
  ["Finished Work", NUMBER_AXIS, ({ finished }) => finished],
  ["Unfinished Work", NUMBER_AXIS, ({ unfinished }) => unfinished],
  ["Cost", NUMBER_AXIS, ({ cost }) => cost],
  ["Failed Work", SMALL_SHARE_AXIS, ({ failedShare }) => failedShare],
  ["Stuck runs", SHARE_AXIS, ({ stuckShare }) => stuckShare],
];

function seriesOf({ name, points }: Line, figureOf: Figure): ChartSeries {
  const ends = (end: keyof Estimate): (number | null)[] => points.map((point) => figureOf(point)?.[end] ?? null);
  return { name, values: ends("mean"), interval: { low: ends("low"), high: ends("high") } };
}

function occurs({ values }: ChartSeries): boolean {
  return values.some(Boolean);
}

/** Totals get a series for each line. Pools and work types get one each, along the last line. */
export function plotsOf(lines: readonly Line[]): Plot[] {
  const { name: where = "", points = [] } = lines.at(-1) ?? {};
  const suffix = lines.length > 1 ? `, at ${where}` : "";
  const { resources = [], workTypes = [] } = points[0] ?? {};
  const pools = resources.map(({ name }, index) =>
    seriesOf({ name, points }, (point) => point.resources[index]?.utilization),
  );
  const types = workTypes
    .map(({ name }, index) => seriesOf({ name, points }, (point) => point.workTypes[index]?.leadTimeMs))
    .filter(occurs);
  return [
    ...TOTALS.map(([title, yAxis, figureOf]) => ({
      title,
      yAxis,
      series: lines.map((line) => seriesOf(line, figureOf)),
    })),
    { title: `Pools in use${suffix}`, yAxis: SHARE_AXIS, series: pools.filter(occurs) },
    { title: `Lead time by work type${suffix}`, yAxis: DURATION_AXIS, series: types.length > 1 ? types : [] },
  ].filter(({ series }) => series.some(occurs));
}
