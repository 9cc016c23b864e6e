import type { Estimate, Point } from "../../analysis";
import { countText, spanText } from "../../common";
import type { Column } from "../terminal/table";
import type { PlanFlags } from "./flags";
import { AMOUNT, DURATION, meanText, NONE, type Notation, shareText } from "./notation";
import { type ReportTable, reportTable } from "./report";

type Figure = (point: Point) => Estimate | null | undefined;

function named<Item extends { name: string }>(items: readonly Item[], name: string): Item | undefined {
  return items.find((item) => item.name === name);
}

/** The columns for some points. A figure that is nought or unknown throughout gets none. */
class PointColumns {
  constructor(private readonly points: readonly Point[]) {}

  totals(): Column<Point>[] {
    const limited = { heading: "Runs at a limit", cell: ({ endings }: Point) => countText(endings.limit) };
    return [
      ...this.#shares("Stuck runs", ({ stuckShare }) => stuckShare),
      ...(this.points.some(({ endings }) => endings.limit > 0) ? [limited] : []),
      { heading: "Total time", cell: ({ virtualElapsedMs }) => meanText(virtualElapsedMs, DURATION) },
      { heading: "Lead time", cell: ({ leadTimeMs }) => meanText(leadTimeMs, DURATION) },
      { heading: "Finished", cell: ({ finished }) => meanText(finished, AMOUNT) },
      ...this.#means("Unfinished", ({ unfinished }) => unfinished, AMOUNT),
      ...this.#shares("Failed Work", ({ failedShare }) => failedShare),
      ...this.#means("Cost", ({ cost }) => cost, AMOUNT),
    ];
  }

  odds({ deadline, budget }: PlanFlags): Column<Point>[] {
    const share = (heading: string, figureOf: Figure) => ({ heading, cell: (one: Point) => shareText(figureOf(one)) });
    return [
      ...this.#tail("Time", "virtualElapsedMs", DURATION),
      ...(deadline === undefined ? [] : [share(`Done within ${spanText(deadline)}`, (one) => one.withinDeadline)]),
      ...this.#tail("Cost", "cost", AMOUNT),
      ...(budget === undefined ? [] : [share(`Cost within ${budget}`, (one) => one.withinBudget)]),
    ];
  }

  pools(): Column<Point>[] {
    return this.#names("resources").flatMap((name) =>
      this.#shares(`${name} in use`, ({ resources }) => named(resources, name)?.utilization),
    );
  }

  workTypes(): Column<Point>[] {
    return this.#names("workTypes").flatMap((name) =>
      this.#means(`${name} lead time`, ({ workTypes }) => named(workTypes, name)?.leadTimeMs, DURATION),
    );
  }

  #names(list: "resources" | "workTypes"): string[] {
    return [...new Set(this.points.flatMap((point) => point[list].map(({ name }) => name)))];
  }

  #occurs(figureOf: Figure): boolean {
    return this.points.some((point) => (figureOf(point)?.mean ?? 0) > 0);
  }

  #means(heading: string, figureOf: Figure, notation: Notation): Column<Point>[] {
    return this.#occurs(figureOf) ? [{ heading, cell: (point) => meanText(figureOf(point), notation) }] : [];
  }

  #shares(heading: string, figureOf: Figure): Column<Point>[] {
    return this.#occurs(figureOf) ? [{ heading, cell: (point) => shareText(figureOf(point)) }] : [];
  }

  /** One run has no tail but its mean. */
  #tail(heading: string, figure: keyof Point["tails"], notation: Notation): Column<Point>[] {
    if (!this.points.some(({ runs, tails }) => runs > 1 && tails[figure].p50)) return [];
    return (["p50", "p90", "p95"] as const).map((percentile) => ({
      heading: percentile === "p50" ? `${heading} p50` : percentile,
      cell({ tails }) {
        const value = tails[figure][percentile];
        return value === null ? NONE : notation.mean(value);
      },
    }));
  }
}

/** Tables with a row for each point. `labels` start each, and `afterPools` ends that of the pools. */
export function pointTables<Row extends Point>(
  points: readonly Row[],
  flags: PlanFlags,
  labels: readonly Column<Row>[] = [],
  afterPools: readonly Column<Row>[] = [],
): ReportTable[] {
  const columns = new PointColumns(points);
  const [odds, pools, types] = [columns.odds(flags), columns.pools(), columns.workTypes()];
  const tableOf = (title: string, figures: readonly Column<Row>[]): ReportTable =>
    reportTable<Row>(title, [...labels, ...figures], points);
  return [
    tableOf("Totals", columns.totals()),
    ...(odds.length > 0 ? [tableOf("Tails and odds", odds)] : []),
    ...(pools.length > 0 ? [tableOf("Pools", [...pools, ...afterPools])] : []),
    ...(types.length > 1 ? [tableOf("Work types", types)] : []),
  ];
}

/** The odds of one point in words, if a deadline or a budget was given. `where` is such as ` at agents=2`. */
export function oddsSentences({ withinDeadline, withinBudget }: Point, flags: PlanFlags, where = ""): string[] {
  const { deadline = 0, budget } = flags;
  return [
    ...(withinDeadline
      ? [`Chance of being done within ${spanText(deadline)}${where}: ${shareText(withinDeadline)}.`]
      : []),
    ...(withinBudget ? [`Chance of a cost within ${budget}${where}: ${shareText(withinBudget)}.`] : []),
  ];
}

export function shellWord(word: string): string {
  return /^[\w.,:=@/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
