// Unlike string-width, this one does without Intl.Segmenter, whose tables would double the time of a short run.
import measure from "fast-string-truncated-width";

/** The columns that a terminal gives to `text`, which must hold no control characters. */
export function displayWidth(text: string): number {
  return measure(text.normalize().replace(/(?!\u200d)\p{Cf}/gu, "")).width;
}

/** `text`, cut short with an ellipsis if it is wider than `columns`. */
export function truncate(text: string, columns: number): string {
  if (displayWidth(text) <= columns) return text;
  const { index } = measure(text, { limit: columns, ellipsis: "..." });
  return `${text.slice(0, index).replace(/\p{Cs}$/u, "")}...`;
}
