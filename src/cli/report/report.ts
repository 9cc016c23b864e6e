import type { Metrics } from "../../../operators";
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

/** Events alone do not say which Work is parked, stranded or unroutable. */
type Totals = Omit<Metrics, "cost"> &
  Pick<Summary, "cost"> & { work: Partial<Summary["work"]>; unroutable?: readonly unknown[] };

function costPhrase({ cost, unpricedDispatches }: Totals): string[] {
  if (!cost) return cost === null || unpricedDispatches ? ["cost unknown"] : [];
  const amount = Math.abs(cost) >= 1 ? cost.toFixed(2) : Number(cost.toPrecision(3));
  return [`cost ${unpricedDispatches ? "at least " : ""}${amount}`];
}

function headline(ending: string, totals: Totals): string[] {
  const { events, dispatches, work, unroutable = [] } = totals;
  const ifAny = (count = 0, what: string): string[] => (count > 0 ? [`${countText(count)} ${what}`] : []);
  const stranded = work.stranded ? ` (${countText(work.stranded)} stranded: can never move)` : "";
  const counts = [
    `${countText(work.terminal)} done`,
    `${countText(work.failed)} failed`,
    ...ifAny(work.parked, "parked"),
    ...ifAny(unroutable.length, "unroutable"),
    `${countText(work.unfinished)} unfinished${stranded}`,
  ];
  const sums = [counted(dispatches, "dispatch", "dispatches"), counted(events, "event"), ...costPhrase(totals)];
  return [`${ending} (${sums.join(", ")}).`, `Work: ${counts.join(", ")}.`];
}

export function assumptionLines({ assumptions }: Pick<Summary, "assumptions">): string[] {
  const lines = assumptions.flatMap(({ message, mend }) => [...wrap(message, "    ", "  - "), ...wrap(mend, "    ")]);
  return lines.length > 0 ? ["Assumed", ...lines] : [];
}

/** What `run` prints for a person. */
export function reportText(factoryName: string, report: RunReport): string {
  const { summary } = report;
  const sections = [
    headline(
      `${factoryName} ${ENDINGS[summary.status]} ${durationText(summary.virtualElapsedMs)} of virtual time`,
      summary,
    ),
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
  return textOf(sections);
}

/** What `view` prints of a recording that only its events tell of. */
export function recordingText(name: string, totals: Totals, failures: RunReport["failures"]): string {
  return textOf([
    headline(`${name} was recorded for ${durationText(totals.virtualElapsedMs)}`, totals),
    workstationTable(totals),
    poolTable(totals),
    workTypeTable(totals),
    sectionLines(failureSection(failures)),
  ]);
}

export function textOf(sections: readonly (readonly string[])[]): string {
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}
