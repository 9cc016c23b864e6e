import { type ForecastResult, listNames, type WorkForecast } from "../../analysis";
import { countText } from "../../common";
import { oddsSentences, pointTables } from "../plan/columns";
import { type Cell, pointCells } from "../plan/csv";
import type { PlanFlags } from "../plan/flags";
import { amountText, NONE, shareText } from "../plan/notation";
import { type PlanReport, type ReportTable, reportTable } from "../plan/report";
import { counted, durationText } from "../terminal/format";
import type { Column } from "../terminal/table";

const MOST_WORK_ROWS = 10;
const HALF_A_MINUTE_MS = 30_000;

/** The Work that finishes last. */
function workTable(work: readonly WorkForecast[]): ReportTable {
  const lateness = ({ finishMs }: WorkForecast): number => finishMs.p50 ?? Number.MAX_VALUE;
  const last = work.toSorted((a, b) => lateness(b) - lateness(a)).slice(0, MOST_WORK_ROWS);
  const failed: Column<WorkForecast> = { heading: "Fails", cell: ({ failedShare }) => shareText(failedShare) };
  const columns: Column<WorkForecast>[] = [
    { heading: "Work", align: "left", cell: ({ name }) => name },
    { heading: "Now in", align: "left", cell: ({ workType, state }) => `${workType}:${state}` },
    ...(["p50", "p90", "p95"] as const).map((percentile) => ({
      heading: percentile === "p50" ? "Finishes p50" : percentile,
      cell: ({ finishMs: { [percentile]: ms } }: WorkForecast) => (ms === null ? NONE : durationText(ms)),
    })),
    ...(last.some(({ failedShare }) => failedShare.mean > 0) ? [failed] : []),
  ];
  const title =
    work.length > last.length
      ? `The last ${last.length} of ${countText(work.length)} unfinished Work`
      : "Unfinished Work";
  return { ...reportTable(title, columns, last), needsTitle: true };
}

function endSentences({ startAt, atMs, point }: ForecastResult): string[] {
  const { p50, p90, p95 } = point.tails.virtualElapsedMs;
  const when = (ms: number): string => {
    const time = new Date(Date.parse(startAt) + ms + HALF_A_MINUTE_MS)
      .toISOString()
      .replace(/T(\d\d:\d\d).*/, " $1 UTC");
    return `${durationText(ms)}: ${durationText(ms - atMs)} from now, at ${time}`;
  };
  if (p50 === null) return ["Most runs do not come to an end. The notes say why."];
  if (p95 === atMs) return ["Nothing is left to do."];
  if (p50 === p95) return [`It ends after ${when(p50)}.`];
  const late = p90 === null ? "More than 1 in 10 do not come to an end." : `9 in 10 end within ${when(p90)}.`;
  return [`Half of the runs end within ${when(p50)}.`, late];
}

/** Times that rest on no sample must not read like those that do. */
function guessSentences({ assumptions }: ForecastResult): string[] {
  const guesses = assumptions.filter(({ code }) => code === "no-samples" || code === "default-outcome");
  const names = guesses.flatMap(({ workstations = [] }) => workstations);
  return names.length > 0 ? [`Do not rely on that yet: the recording has no samples for ${listNames(names)}.`] : [];
}

export function forecastReport(factoryName: string, result: ForecastResult, flags: PlanFlags): PlanReport {
  const { atMs, spent, point, work, notes, assumptions } = result;
  const sofar = [`${countText(work.length)} Work unfinished`, ...(spent ? [`${amountText(spent)} spent`] : [])];
  return {
    title: `Forecast of ${factoryName}`,
    subject: factoryName,
    headline: `${counted(point.runs, "run")} on from ${durationText(atMs)}, with ${sofar.join(" and ")}. Times and costs count from the start.`,
    tables: [...pointTables([point], flags), ...(work.length > 0 ? [workTable(work)] : [])],
    conclusions: [...endSentences(result), ...oddsSentences(point, flags), ...guessSentences(result)],
    warnings: notes.map(({ message }) => message),
    assumptions,
    pointNames: ["all runs"],
  };
}

export function forecastRows({ atMs, spent, point }: ForecastResult): Cell[][] {
  return [[["atMs", atMs], ["spent", spent], ...pointCells(point)]];
}
