import { type CompareResult, type Difference, type Estimate, listNames, type Point } from "../../analysis";
import { spanText } from "../../common";
import { pointTables, shellWord } from "../plan/columns";
import { type Cell, figureCells, pointCells } from "../plan/csv";
import type { PlanFlags } from "../plan/flags";
import { AMOUNT, amountText, DURATION, meanText, NONE, type Notation, shareText } from "../plan/notation";
import { type PlanReport, reportTable } from "../plan/report";
import { counted, percentText } from "../terminal/format";

const SIDES = ["base", "other"] as const;
type Side = (typeof SIDES)[number];

interface Measure {
  readonly key: keyof Difference;
  readonly heading: string;
  /** As it stands in a sentence. */
  readonly noun: string;
  /** Undefined for a share. */
  readonly notation?: Notation;
  readonly isMoreBetter?: boolean;
}

/** The interval of a difference of shares is lopsided near its ends, so both ends are shown. */
function pointsText({ mean, low, high }: Estimate): string {
  const signed = (share: number): string =>
    `${share < 0 ? "-" : share > 0 ? "+" : ""}${amountText(Number((100 * Math.min(1, Math.abs(share))).toPrecision(2)))}`;
  const text = mean === 0 ? "0" : `${signed(mean)} points`;
  return low === high ? text : `${text} (${signed(low)} to ${signed(high)})`;
}

/** Those that are nought on both sides are left out. */
function measuresOf({ base, other }: CompareResult, { deadline = 0, budget }: PlanFlags): Measure[] {
  const all: Measure[] = [
    { key: "stuckShare", heading: "Stuck runs", noun: "stuck runs" },
    { key: "virtualElapsedMs", heading: "Total time", noun: "total time", notation: DURATION },
    { key: "sentLeadTimeMs", heading: "Lead time of Work sent in", noun: "lead time", notation: DURATION },
    { key: "cost", heading: "Cost", noun: "cost", notation: AMOUNT },
    { key: "failedShare", heading: "Failed Work", noun: "failed Work" },
    {
      key: "withinDeadline",
      heading: `Done within ${spanText(deadline)}`,
      noun: "keeping the deadline",
      isMoreBetter: true,
    },
    { key: "withinBudget", heading: `Cost within ${budget}`, noun: "keeping the budget", isMoreBetter: true },
  ];
  // Where all Work finishes, its count tells how a Factory is built, and not how well it does.
  if (base.endings.horizon + other.endings.horizon > 0) {
    all.push({ key: "finished", heading: "Finished", noun: "finished Work", notation: AMOUNT, isMoreBetter: true });
  }
  return all.filter(({ key, isMoreBetter }) =>
    [base[key], other[key]].some((figure) => figure !== undefined && (isMoreBetter || figure?.mean !== 0)),
  );
}

function differenceText(figure: Estimate | null | undefined, notation: Notation | undefined): string {
  if (!figure) return NONE;
  if (!notation) return pointsText(figure);
  const { mean, low, high } = figure;
  const size = mean < 0 ? { mean: -mean, low: -high, high: -low } : figure;
  const [amount, margin] = meanText(size, notation).split(" ±");
  const text = mean === 0 ? "0" : `${mean < 0 ? "-" : "+"}${amount}`;
  return margin ? `${text} ±${margin}` : text;
}

type Verdict = "better" | "worse" | "too close to tell" | "same" | "unknown";

function verdictOf({ key, isMoreBetter = false }: Measure, result: CompareResult, isChance: boolean): Verdict {
  const figure = result.difference[key];
  if (!figure) return "unknown";
  // A run that stops short spends little and fails little, because it does little.
  const stopsShort = SIDES.some((side) => result[side].virtualElapsedMs === null);
  if (stopsShort && (key === "cost" || key === "failedShare")) return "unknown";
  if (figure.low === 0 && figure.high === 0) return "same";
  if (isChance || (figure.low <= 0 && figure.high >= 0)) return "too close to tell";
  return figure.mean > 0 === isMoreBetter ? "better" : "worse";
}

function conclusions(
  measures: readonly Measure[],
  verdict: (one: Measure) => Verdict,
  result: CompareResult,
): string[] {
  const having = (wanted: Verdict): Measure[] => measures.filter((measure) => verdict(measure) === wanted);
  const bySize = ({ key, noun, notation }: Measure): string => {
    const [from, by] = [result.base[key]?.mean, result.difference[key]?.mean ?? 0];
    if (!notation || !from) return noun;
    return `${noun} (${percentText(Math.abs(by / from))} ${by < 0 ? "less" : "more"})`;
  };
  const nouns = (some: readonly Measure[]): string =>
    listNames(
      some.map(({ noun }) => noun),
      "or",
    );
  const told = (["better", "worse"] as const).flatMap((word) =>
    having(word).length > 0 ? `${word} in ${listNames(having(word).map(bySize), "and")}` : [],
  );
  const [close, unknown] = [having("too close to tell"), having("unknown")];
  const chance = close.length > 0 ? " What difference there is may be chance; more --runs would narrow it." : "";
  return [
    told.length > 0 ? `The other is ${told.join(", but ")}.` : `There is no telling them apart.${chance}`,
    ...(told.length > 0 && close.length > 0 ? [`There is no telling them apart in ${nouns(close)}.`] : []),
    ...(unknown.length > 0 ? [`Nothing can be said of ${nouns(unknown)}, for the reasons in the notes.`] : []),
  ];
}

/** What both sides say is said once. */
function merged<Item extends { side: Side; message: string }>(items: readonly Item[]): Item[] {
  const isOfBoth = ({ message }: Item): boolean => items.filter((item) => item.message === message).length > 1;
  return items.flatMap((item) => {
    if (isOfBoth(item)) return item.side === "base" ? item : [];
    return { ...item, message: `${item.side === "base" ? "Base" : "Other"}: ${item.message}` };
  });
}

export function compareReport(
  factoryName: string,
  names: Readonly<Record<Side, string>>,
  result: CompareResult,
  flags: PlanFlags = {},
): PlanReport {
  const measures = measuresOf(result, flags);
  const isChance = result.notes.some(({ code }) => code === "one-run");
  const verdict = (measure: Measure): Verdict => verdictOf(measure, result, isChance);
  const cellOf =
    (point: Point) =>
    ({ key, notation }: Measure): string =>
      notation ? meanText(point[key], notation) : shareText(point[key]);
  const differences = reportTable<Measure>(
    "Differences",
    [
      { heading: "", align: "left", cell: ({ heading }) => heading },
      { heading: "Base", cell: cellOf(result.base) },
      { heading: "Other", cell: cellOf(result.other) },
      { heading: "Other less base", cell: ({ key, notation }) => differenceText(result.difference[key], notation) },
      { heading: "The other is", align: "left", cell: verdict },
    ],
    measures,
  );
  const points = SIDES.map((side) => ({ side, ...result[side] }));
  const [, ...details] = pointTables(points, {}, [{ heading: "", align: "left", cell: ({ side }) => side }]);
  const repeats = points.flatMap(({ side, problemSeed }) =>
    problemSeed === undefined
      ? []
      : `\`run\` repeats a problem of the ${side}, given: --seed ${shellWord(problemSeed)}`,
  );
  return {
    title: `Comparison of ${factoryName}`,
    subject: factoryName,
    headline: `${counted(result.base.runs, "run")} each of ${names.base} (base) and ${names.other} (other), with the same seeds. Figures are means, with their 95% intervals.`,
    tables: [differences, ...details],
    conclusions: conclusions(measures, verdict, result),
    warnings: [...merged(result.notes).map(({ message }) => message), ...repeats],
    assumptions: merged(result.assumptions),
    pointNames: SIDES,
  };
}

export function compareRows(result: CompareResult): Cell[][] {
  return [
    ...SIDES.map((side): Cell[] => [["side", side], ...pointCells(result[side])]),
    [["side", "difference"], ...figureCells("", { ...result.difference })],
  ];
}
