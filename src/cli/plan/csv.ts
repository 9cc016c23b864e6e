import { stringify } from "csv-stringify/sync";
import type { Estimate, Point, RunRow, Settings } from "../../analysis";
import { safeText } from "../terminal/safe-text";

export type Cell = readonly [heading: string, value: string | number | null | undefined];

export function figureCells(prefix: string, figures: Readonly<Record<string, Estimate | null | undefined>>): Cell[] {
  return Object.entries(figures).flatMap(([name, figure]) =>
    figure === undefined
      ? []
      : (["mean", "low", "high"] as const).map((end): Cell => [`${prefix}${name}.${end}`, figure?.[end]]),
  );
}

function namedCells(suffix: string, values: Readonly<Record<string, Cell[1]>> = {}): Cell[] {
  return Object.entries(values).map(([name, value]) => [`${name}.${suffix}`, value]);
}

export function settingCells({ capacities, speeds, load, args }: Partial<Settings>): Cell[] {
  return [
    ...namedCells("arg", args),
    ...(load === undefined ? [] : [["load", load] as const]),
    ...namedCells("speed", speeds),
    ...namedCells("capacity", capacities),
  ];
}

/** `middle` stands between the totals and the pools. */
export function pointCells(point: Point, middle: readonly Cell[] = []): Cell[] {
  const { runs, averagedRuns, endings, problemRuns, problemSeed, resources, workTypes, tails } = point;
  const { stuckShare, failedShare, virtualElapsedMs, cost, finished, unfinished, leadTimeMs } = point;
  const counts = { runs, averagedRuns, stuckRuns: endings.stuck, limitRuns: endings.limit, problemRuns, problemSeed };
  return [
    ...Object.entries(counts),
    ...figureCells("", { stuckShare, failedShare, virtualElapsedMs, cost, finished, unfinished, leadTimeMs }),
    ...middle,
    ...resources.flatMap(({ name, utilization }) => figureCells(`${name}.`, { utilization })),
    ...workTypes.flatMap(({ name, ...figures }) => figureCells(`${name}.`, figures)),
    ...Object.entries(tails).flatMap(([name, tail]) =>
      Object.entries(tail).map(([percentile, value]): Cell => [`${name}.${percentile}`, value]),
    ),
    ...figureCells("", { withinDeadline: point.withinDeadline, withinBudget: point.withinBudget }),
    ...figureCells("", { sentLeadTimeMs: point.sentLeadTimeMs }),
  ];
}

/** Yes and no are 1 and 0, so that a column's mean is a share. */
export function runCells(row: RunRow): Cell[] {
  const { side, seed, status, virtualElapsedMs, cost, finished, unfinished, leadTimeMs, failedShare } = row;
  const kept = Object.entries({ withinDeadline: row.withinDeadline, withinBudget: row.withinBudget });
  return [
    ...(side ? [["side", side] as const] : []),
    ...settingCells(row),
    ...Object.entries({ seed, status, virtualElapsedMs, cost, finished, unfinished, leadTimeMs, failedShare }),
    ...kept.flatMap(([heading, isKept]): Cell[] => (isKept === undefined ? [] : [[heading, Number(isKept)]])),
  ];
}

/** Text is always quoted, since some spreadsheets also split at semicolons. */
export function csvLines(rows: readonly (readonly Cell[1][])[]): string {
  return stringify(rows as Cell[1][][], { escape_formulas: true, quoted_string: true, cast: { string: safeText } });
}

/** A row that lacks one of the others' headings has an empty cell there. */
export function csvText(rows: readonly (readonly Cell[])[]): string {
  const headings = [...new Set(rows.flatMap((cells) => cells.map(([heading]) => heading)))];
  const values = rows.map((cells) => new Map(cells)).map((row) => headings.map((heading) => row.get(heading)));
  return csvLines([headings, ...values]);
}
