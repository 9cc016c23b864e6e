import type { Assumption, SweepResult } from "../../analysis";
import { pageHtml } from "../../files";
import { assumptionLines } from "../report/report";
import { wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { type Column, table } from "../terminal/table";
import type { Distributions } from "./distribution";

export interface ReportTable {
  readonly title: string;
  /** Whether the terminal shows the title too, since the headings do not say it. */
  readonly needsTitle?: boolean;
  readonly columns: readonly { readonly heading: string; readonly isNumber: boolean; readonly cells: string[] }[];
}

/** What a command that makes many runs tells a person, in the terminal and on a page. */
export interface PlanReport {
  /** Of the page. */
  readonly title: string;
  /** What the terminal's first line starts with, such as the Factory's name. */
  readonly subject: string;
  readonly headline: string;
  readonly tables: readonly ReportTable[];
  readonly conclusions: readonly string[];
  readonly warnings: readonly string[];
  readonly assumptions: readonly Assumption[];
  /** By `RunRow.point`: what to call each curve of the distributions. */
  readonly pointNames: readonly string[];
  /** For charts against what was varied. */
  readonly sweep?: Pick<SweepResult, "points" | "advice">;
}

export function reportTable<Row>(title: string, columns: readonly Column<Row>[], rows: readonly Row[]): ReportTable {
  return {
    title,
    columns: columns.map(({ heading, align, cell }) => ({
      heading,
      isNumber: align !== "left",
      cells: rows.map(cell),
    })),
  };
}

function tableLines({ title, needsTitle, columns }: ReportTable): string[] {
  const aligned = columns.map(
    ({ heading, isNumber, cells }): Column<number> => ({
      heading,
      align: isNumber ? "right" : "left",
      cell: (row) => cells[row] ?? "",
    }),
  );
  const lines = table(aligned, [...(columns[0]?.cells.keys() ?? [])]);
  return needsTitle && lines.length > 0 ? [title, ...lines] : lines;
}

export function planText(report: PlanReport): string {
  const notes = report.warnings.flatMap((warning) => wrap(warning, "    ", "  - "));
  const sections = [
    wrap(`${report.subject}: ${report.headline}`),
    ...report.tables.map(tableLines),
    report.conclusions.flatMap((sentence) => wrap(sentence, "  ", "")),
    notes.length > 0 ? ["Notes", ...notes] : [],
    assumptionLines(report),
  ];
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}

/** The same words and tables with charts, as the `PlanPageData` that src/dashboard/sweep shows. */
export function planHtml(report: PlanReport, distributions: ReturnType<Distributions["read"]>): string {
  return pageHtml({ bundle: "sweep", title: report.title, data: { ...report, distributions } });
}
