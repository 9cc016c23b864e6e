import { stringify } from "csv-stringify/sync";
import type { Estimate, SweepPoint } from "../../analysis";
import { safeText } from "../terminal/safe-text";

type Cell = readonly [heading: string, value: string | number | null | undefined];

function figureCells(prefix: string, figures: Readonly<Record<string, Estimate | null>>): Cell[] {
  return Object.entries(figures).flatMap(([name, figure]) =>
    (["mean", "low", "high"] as const).map((end): Cell => [`${prefix}${name}.${end}`, figure?.[end]]),
  );
}

function cellsOf(point: SweepPoint): Cell[] {
  const { runs, averagedRuns, endings, problemRuns, problemSeed, bottleneck, resources, workTypes } = point;
  const { stuckShare, failedShare, virtualElapsedMs, cost, finished, unfinished, leadTimeMs } = point;
  const counts = { runs, averagedRuns, stuckRuns: endings.stuck, limitRuns: endings.limit, problemRuns, problemSeed };
  return [
    ...Object.entries(point.capacities).map(([pool, capacity]): Cell => [`${pool}.capacity`, capacity]),
    ...Object.entries(counts),
    ...figureCells("", { stuckShare, failedShare, virtualElapsedMs, cost, finished, unfinished, leadTimeMs }),
    ["bottleneck.resource", bottleneck?.resource],
    ["bottleneck.workstation", bottleneck?.workstation],
    ...resources.flatMap(({ name, utilization }) => figureCells(`${name}.`, { utilization })),
    ...workTypes.flatMap(({ name, ...figures }) => figureCells(`${name}.`, figures)),
  ];
}

/** A row for each point. Text is always quoted, since some spreadsheets also split at semicolons. */
export function csvText(points: readonly SweepPoint[]): string {
  const rows = points.map(cellsOf);
  const headings = rows.slice(0, 1).map((cells) => cells.map(([heading]) => heading));
  const values = rows.map((cells) => cells.map(([, value]) => value));
  return stringify([...headings, ...values], {
    escape_formulas: true,
    quoted_string: true,
    cast: { string: safeText },
  });
}
