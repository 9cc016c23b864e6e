import type { Estimate, SweepPoint } from "../../analysis";
import { at, countText } from "../../common";
import { durationText, percentText } from "../terminal/format";
import type { Column } from "../terminal/table";

interface PointTable {
  readonly title: string;
  readonly columns: readonly Column<SweepPoint>[];
}

type Figure = (point: SweepPoint) => Estimate | null;

const NONE = "-";

/** Three significant digits, and every whole one. */
function amountText(amount: number): string {
  return amount >= 100 ? countText(Math.round(amount)) : String(Number(amount.toPrecision(3)));
}

/** How one kind of quantity is written. A margin is rough, and gets fewer digits. */
interface Notation {
  mean(value: number): string;
  margin(value: number): string;
}

const AMOUNT: Notation = { mean: amountText, margin: (amount) => amountText(Number(amount.toPrecision(2))) };
const DURATION: Notation = {
  mean: durationText,
  margin(ms) {
    const unitMs = [3_600_000, 60_000, 1_000, 100].find((unitMs) => ms >= 10 * unitMs) ?? 1;
    return durationText(Math.round(ms / unitMs) * unitMs);
  },
};

function meanColumn(heading: string, figureOf: Figure, notation: Notation): Column<SweepPoint> {
  function cell(point: SweepPoint): string {
    const figure = figureOf(point);
    if (!figure) return NONE;
    const margin = Math.max(figure.high - figure.mean, figure.mean - figure.low);
    return notation.mean(figure.mean) + (margin > 0 ? ` ±${notation.margin(margin)}` : "");
  }
  return { heading, cell };
}

/** A share's interval is lopsided near its ends, so both ends are shown. */
function shareColumn(heading: string, figureOf: Figure): Column<SweepPoint> {
  function cell(point: SweepPoint): string {
    const figure = figureOf(point);
    if (!figure) return NONE;
    const [low, high] = [Math.round(100 * figure.low), Math.round(100 * figure.high)];
    return low === high ? percentText(figure.mean) : `${percentText(figure.mean)} (${low}-${high}%)`;
  }
  return { heading, cell };
}

function bottleneckText({ bottleneck }: SweepPoint): string {
  return bottleneck?.resource ? `${bottleneck.resource} at ${bottleneck.workstation}` : NONE;
}

/** The tables of a report, each with a row for each point. A figure that is nought throughout gets no column. */
export function pointTables(points: readonly SweepPoint[]): PointTable[] {
  const first = at(points, 0);
  const occurs = (figureOf: Figure): boolean => points.some((point) => (figureOf(point)?.mean ?? 0) > 0);
  const means = (heading: string, figureOf: Figure, notation: Notation): Column<SweepPoint>[] =>
    occurs(figureOf) ? [meanColumn(heading, figureOf, notation)] : [];
  const shares = (heading: string, figureOf: Figure): Column<SweepPoint>[] =>
    occurs(figureOf) ? [shareColumn(heading, figureOf)] : [];
  const ifAny = (heading: string, count: (point: SweepPoint) => number): Column<SweepPoint>[] =>
    points.some(count) ? [{ heading, cell: (point) => countText(count(point)) }] : [];

  const capacities = Object.keys(first.capacities).map(
    (pool): Column<SweepPoint> => ({ heading: pool, align: "right", cell: (point) => String(point.capacities[pool]) }),
  );
  const leavesOutRuns = points.some(({ runs, averagedRuns }) => averagedRuns < runs);
  const totals = [
    ...shares("Stuck runs", ({ stuckShare }) => stuckShare),
    ...ifAny("Runs at a limit", ({ endings }) => endings.limit),
    ...(leavesOutRuns
      ? [{ heading: "Runs averaged", cell: (point: SweepPoint) => countText(point.averagedRuns) }]
      : []),
    meanColumn("Total time", ({ virtualElapsedMs }) => virtualElapsedMs, DURATION),
    meanColumn("Lead time", ({ leadTimeMs }) => leadTimeMs, DURATION),
    meanColumn("Finished", ({ finished }) => finished, AMOUNT),
    ...means("Unfinished", ({ unfinished }) => unfinished, AMOUNT),
    ...shares("Failed Work", ({ failedShare }) => failedShare),
    ...means("Cost", ({ cost }) => cost, AMOUNT),
  ];
  const pools = first.resources.flatMap(({ name }, index) =>
    shares(`${name} in use`, ({ resources }) => at(resources, index).utilization),
  );
  const types = first.workTypes.flatMap(({ name }, index) =>
    means(`${name} lead time`, ({ workTypes }) => at(workTypes, index).leadTimeMs, DURATION),
  );
  const bottleneck: Column<SweepPoint> = { heading: "Bottleneck", align: "left", cell: bottleneckText };
  return [
    { title: "Totals", columns: [...capacities, ...totals] },
    ...(pools.length > 0 ? [{ title: "Pools", columns: [...capacities, ...pools, bottleneck] }] : []),
    ...(types.length > 1 ? [{ title: "Work types", columns: [...capacities, ...types] }] : []),
  ];
}
