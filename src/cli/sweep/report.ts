import type { Saving, SweepPoint, SweepResult } from "../../analysis";
import { at } from "../../common";
import { pointTables } from "../plan/columns";
import { type Cell, pointCells, settingCells } from "../plan/csv";
import type { PlanFlags } from "../plan/flags";
import { NONE, shareText } from "../plan/notation";
import { type PlanReport, type ReportTable, reportTable } from "../plan/report";
import { counted } from "../terminal/format";
import type { Column } from "../terminal/table";
import { allowanceText, conclusions, warnings } from "./conclusions";
import { placeText, settingsOf, settingsText } from "./settings";

const BOTTLENECK: Column<SweepPoint> = {
  heading: "Bottleneck",
  align: "left",
  cell({ bottleneck }) {
    if (!bottleneck) return NONE;
    const { resource, workstation } = bottleneck;
    return allowanceText(bottleneck) ?? (resource === null ? workstation : `${resource} at ${workstation}`);
  },
};

const CHANGES: Record<Saving["kind"], (name: string) => string> = {
  workstation: (name) => `${name} twice as fast`,
  pool: (name) => `${name} twice as large`,
  schedule: (name) => `${name} twice as often`,
  quota: (name) => `${name} with no quota`,
  calendar: (name) => `${name} at all hours`,
};

function sensitivityTable(savings: readonly Saving[], point: SweepPoint): ReportTable {
  const columns: Column<Saving>[] = [
    {
      heading: "Change",
      align: "left",
      cell: ({ kind, name }) => CHANGES[kind](name),
    },
    ...(point.endings.horizon > 0 ? [] : [{ heading: "Total time", cell: (one: Saving) => shareText(one.savedShare) }]),
    { heading: "Lead time of Work sent in", cell: ({ leadTimeShare }) => shareText(leadTimeShare) },
  ];
  return { ...reportTable(`What each change would save${placeText(point)}`, columns, savings), needsTitle: true };
}

export function sweepReport(factoryName: string, result: SweepResult, flags: PlanFlags = {}): PlanReport {
  const { points, advice, sensitivity, assumptions } = result;
  const first = at(points, 0);
  const labels = settingsOf(first).map(
    ([heading], index): Column<SweepPoint> => ({ heading, cell: (point) => at(settingsOf(point), index)[1] }),
  );
  const where = points.length > 1 ? ` at each of ${counted(points.length, "point")}, with the same seeds` : "";
  return {
    title: `Sweep of ${factoryName}`,
    subject: factoryName,
    headline: `${counted(first.runs, "run")}${where}. Figures are means, with their 95% intervals.`,
    tables: [
      ...pointTables(points, flags, labels, [BOTTLENECK]),
      ...(sensitivity ? [sensitivityTable(sensitivity, first)] : []),
    ],
    conclusions: conclusions(result, flags),
    warnings: warnings(result),
    assumptions,
    pointNames: points.map((point) => settingsText(point) || "all runs"),
    sweep: { points, advice },
  };
}

export function sweepRows({ points }: SweepResult): Cell[][] {
  const named = (["quota", "calendar", "schedule"] as const).filter((kind) =>
    points.some(({ bottleneck }) => bottleneck?.[kind]),
  );
  return points.map((point) => [
    ...settingCells(point),
    ...pointCells(point, [
      ["bottleneck.resource", point.bottleneck?.resource],
      ["bottleneck.workstation", point.bottleneck?.workstation],
      ...named.map((kind): Cell => [`bottleneck.${kind}`, point.bottleneck?.[kind]]),
    ]),
  ]);
}
