import { safeText } from "./safe-text";
import { displayWidth, truncate } from "./width";

export interface Column<Row> {
  readonly heading: string;
  /** Right, as for numbers, unless it is the first column. */
  readonly align?: "left" | "right";
  cell(row: Row): string;
}

const WIDEST_CELL = 60;
const GAP = "  ";

/** Aligned lines under a heading, safe for a terminal whatever the cells hold. None if there are no rows. */
export function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string[] {
  if (rows.length === 0) return [];
  const padded = columns.map(({ heading, cell, align }, index) => {
    const cells = [heading, ...rows.map(cell)].map((text) => truncate(safeText(text), WIDEST_CELL));
    const width = cells.reduce((widest, text) => Math.max(widest, displayWidth(text)), 0);
    const isLeft = align ? align === "left" : index === 0;
    return cells.map((text) => {
      const padding = " ".repeat(width - displayWidth(text));
      return isLeft ? text + padding : padding + text;
    });
  });
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    padded
      .map((cells) => cells[line])
      .join(GAP)
      .trimEnd(),
  );
}
