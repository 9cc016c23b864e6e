import { TextDocument } from "vscode-languageserver-textdocument";
import { MAX_NESTING, type Path, quote } from "../common";

/** What the JSON and YAML readers both give. */
export interface ParsedText {
  /** Undefined if the text holds nothing but space and comments. */
  readonly value: unknown;
  /** Keys that one object has twice. */
  readonly repeats: readonly { key: string; offset: number }[];
  /** Where the entry at `path` starts, or else the nearest one that holds it. Keys are spelled as in the text. */
  offsetOf(path: Path): number;
}

/** A fault that ends the reading of a text. */
export class SyntaxFault extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Turns offsets into lines and columns, both from 1. */
export function positionsIn(text: string): (offset: number) => { line: number; column: number } {
  const document = TextDocument.create("", "", 0, text);
  return (offset) => {
    const { line, character } = document.positionAt(offset);
    return { line: line + 1, column: character + 1 };
  };
}

export function nestingFault(offset: number): SyntaxFault {
  return new SyntaxFault("nesting_too_deep", `Values nest deeper than the limit of ${MAX_NESTING}.`, offset);
}

export function numberFault(source: string, offset: number): SyntaxFault {
  return new SyntaxFault("invalid_syntax", `${quote(source)} is not a finite number.`, offset);
}
