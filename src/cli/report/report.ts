import type { RunReport, Summary } from "../../analysis";
import { countText } from "../../common";
import { counted, durationText, wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { expectationTable } from "./expectations";
import { failureSection, limitSection, refusalSection } from "./notices";
import { sectionLines } from "./passages";
import { poolTable, workstationTable, workTypeTable } from "./tables";
import { waitingSections } from "./waiting";

const ENDINGS: Record<Summary["status"], string> = {
  finished: "finished after",
  stuck: "got stuck after",
  horizon: "was still going at its horizon, after",
  limit: "was stopped by a limit after",
};

function headline(
  name: string,
  { status, virtualElapsedMs, events, dispatches, cost, work, unroutable }: Summary,
): string[] {
  const ifAny = (count: number, what: string): string[] => (count > 0 ? [`${countText(count)} ${what}`] : []);
  const stranded = work.stranded > 0 ? ` (${countText(work.stranded)} stranded: can never move)` : "";
  const counts = [
    `${countText(work.terminal)} done`,
    `${countText(work.failed)} failed`,
    ...ifAny(work.parked, "parked"),
    ...ifAny(unroutable.length, "unroutable"),
    `${countText(work.unfinished)} unfinished${stranded}`,
  ];
  const totals = [counted(dispatches, "dispatch", "dispatches"), counted(events, "event")];
  if (cost !== 0) totals.push(`cost ${Math.abs(cost) >= 1 ? cost.toFixed(2) : Number(cost.toPrecision(3))}`);
  return [
    `${name} ${ENDINGS[status]} ${durationText(virtualElapsedMs)} of virtual time (${totals.join(", ")}).`,
    `Work: ${counts.join(", ")}.`,
  ];
}

export function assumptionLines({ assumptions }: Pick<Summary, "assumptions">): string[] {
  const lines = assumptions.flatMap(({ message, mend }) => [...wrap(message, "    ", "  - "), ...wrap(mend, "    ")]);
  return lines.length > 0 ? ["Assumed", ...lines] : [];
}

/** What `run` prints for a person. */
export function reportText(factoryName: string, report: RunReport): string {
  const { summary } = report;
  const sections = [
    headline(factoryName, summary),
    sectionLines(limitSection(report.limit)),
    workstationTable(summary),
    poolTable(summary),
    workTypeTable(summary),
    sectionLines(failureSection(report.failures)),
    ...waitingSections(report).map(sectionLines),
    sectionLines(refusalSection(summary.refused)),
    assumptionLines(summary),
    expectationTable(summary),
  ];
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}
