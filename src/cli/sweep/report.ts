import type { SweepResult } from "../../analysis";
import { pageHtml } from "../../files";
import { assumptionLines } from "../report/report";
import { wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { table } from "../terminal/table";
import { pointTables } from "./columns";
import { conclusions, headline, warnings } from "./conclusions";

/** What `sweep` prints for a person. */
export function sweepText(factoryName: string, result: SweepResult): string {
  const notes = warnings(result).flatMap((warning) => wrap(warning, "    ", "  - "));
  const sections = [
    wrap(`${factoryName}: ${headline(result)}`),
    ...pointTables(result.points).map(({ columns }) => table(columns, result.points)),
    conclusions(result).flatMap((sentence) => wrap(sentence, "  ", "")),
    notes.length > 0 ? ["Notes", ...notes] : [],
    assumptionLines(result),
  ];
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}

/** The same words and tables with charts, as the `SweepReport` that src/dashboard/sweep shows. */
export function sweepHtml(factoryName: string, result: SweepResult): string {
  const tables = pointTables(result.points).map(({ title, columns }) => ({
    title,
    columns: columns.map(({ heading, align, cell }) => ({
      heading,
      isNumber: align !== "left",
      cells: result.points.map(cell),
    })),
  }));
  const title = `Sweep of ${factoryName}`;
  const words = {
    headline: headline(result),
    conclusions: conclusions(result),
    warnings: warnings(result),
  };
  return pageHtml({ bundle: "sweep", title, data: { title, ...words, tables, result } });
}
