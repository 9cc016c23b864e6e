import type { Passage, Section } from "../../files";
import { wrap } from "../terminal/format";

/** The start of a passage's later lines, and of its first. */
const INDENTS: Record<Passage["kind"], readonly [indent: string, bullet: string]> = {
  text: ["", ""],
  item: ["    ", "  - "],
  group: ["    ", "  "],
  names: ["    ", "    "],
  why: ["        ", "      "],
  note: ["      ", "    "],
  rest: ["    ", "  "],
};

export function passage(kind: Passage["kind"], text: string): Passage {
  return { kind, text };
}

/** With a mark, if it is cut. */
export function shortened(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}...` : text;
}

/** A section as the terminal shows it. One with nothing to say has no lines. */
export function sectionLines({ heading, passages }: Section): string[] {
  const lines = passages.flatMap(({ kind, text }) => wrap(text, ...INDENTS[kind]));
  return heading && lines.length > 0 ? [heading, ...lines] : lines;
}
