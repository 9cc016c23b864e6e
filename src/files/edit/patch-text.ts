import { at, type PatchOperation, stepsOfPointer } from "../../common";
import type { Format } from "../document";
import { Style } from "./style";
import { columnOf, isOneLine, lineEnd, lineStart, type TextEntry, type TextNode, textTree } from "./text-tree";

/** The value is not written where its path leads: it comes from a YAML alias or a merge. */
export class NotEditable extends Error {}

function splice(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}

function entryOf(node: TextNode, key: string): TextEntry {
  const entry = node.entries.find((candidate) => candidate.key === key);
  if (!entry) throw new NotEditable();
  return entry;
}

/** One change to a text. Only the characters that must change do, which is what keeps comments and layout. */
class Editor {
  readonly tree: TextNode;
  readonly #style: Style;

  constructor(
    private readonly text: string,
    private readonly format: Format,
  ) {
    this.tree = textTree(text, format);
    this.#style = new Style(text, this.tree, format);
  }

  rename({ start, keyEnd }: TextEntry, key: string): string {
    return splice(this.text, start, keyEnd, this.#style.inline(key));
  }

  replace({ keyEnd, node }: TextEntry, value: unknown): string {
    const inline = this.#style.inline(value);
    if (node.isBlock) return splice(this.text, keyEnd, node.end, `: ${inline}`);
    if (node.start < node.end) return splice(this.text, node.start, node.end, inline);
    const colon = this.text.indexOf(":", keyEnd);
    return splice(this.text, keyEnd, colon + 1, `: ${inline}`);
  }

  /** The entry must not be the only one. A comment on its line stays. */
  remove({ entries, isBlock }: TextNode, entry: TextEntry): string {
    const { text } = this;
    const [, tail = "", comma, newline] = /^((\s*,)?[ \t]*)(\r\n?|\n)?/.exec(text.slice(entry.node.end)) ?? [];
    const end = entry.node.end + tail.length;
    const without =
      newline && this.#startsLine(entry.start)
        ? splice(text, lineStart(text, entry.start), end + newline.length, "")
        : splice(text, entry.start, end, "");
    const before = entries[entries.indexOf(entry) - 1];
    if (isBlock || comma || !before) return without;
    return without.slice(0, before.node.end) + without.slice(before.node.end).replace(/^\s*,/, "");
  }

  /** `key` is absent for a list. */
  append(holder: TextNode, key: string | undefined, value: unknown): string {
    if (holder.kind !== "list" && holder.kind !== "map") throw new NotEditable();
    return holder.isBlock ? this.#appendToBlock(holder, key, value) : this.#appendInBrackets(holder, key, value);
  }

  #startsLine(offset: number): boolean {
    return this.text.slice(lineStart(this.text, offset), offset).trim() === "";
  }

  #insertLines(offset: number, indent: string, lines: readonly string[]): string {
    const added = lines.map((line) => this.#style.newline + (line === "" ? "" : indent + line));
    return splice(this.text, offset, offset, added.join(""));
  }

  #appendToBlock({ entries, start }: TextNode, key: string | undefined, value: unknown): string {
    const { text } = this;
    const last = at(entries, entries.length - 1);
    const column = columnOf(text, start);
    // Comments that are indented under the last entry belong to it.
    const comments = new RegExp(`^((\\r\\n?|\\n) {${column + 1},}#.*)*`);
    const end = lineEnd(text, last.node.end);
    const offset = end + (comments.exec(text.slice(end))?.[0].length ?? 0);
    if (key !== undefined) return this.#insertLines(offset, " ".repeat(column), this.#style.lines({ [key]: value }));
    const dash = "-".padEnd(Math.max(2, last.node.isBlock ? columnOf(text, last.start) - column : 2));
    const lines = (last.node.isBlock ? this.#style.lines(value) : [this.#style.inline(value)]).map(
      (line, index) => (index === 0 ? dash : " ".repeat(dash.length)) + line,
    );
    const between = text.slice(entries.at(-2)?.node.end ?? last.start, last.start);
    const isSpaced = /\n[ \t]*\r?\n/.test(between);
    return this.#insertLines(offset, " ".repeat(column), isSpaced ? ["", ...lines] : lines);
  }

  #appendInBrackets({ entries, start }: TextNode, key: string | undefined, value: unknown): string {
    const { text } = this;
    const { gap } = this.#style;
    const label = key === undefined ? "" : `${this.#style.inline(key)}:${gap}`;
    const last = entries.at(-1);
    if (!last) return splice(text, start + 1, start + 1, label + this.#style.inline(value));
    const { end } = last.node;
    // The line can be followed only if nothing but a comma and a comment is left on it.
    const tail = /^[ \t]*(,)?[ \t]*((\/\/|#).*|\/\*((?!\*\/).)*\*\/[ \t]*)?$/.exec(text.slice(end, lineEnd(text, end)));
    if (!tail || !this.#startsLine(last.start))
      return splice(text, end, end, `,${gap}${label}${this.#style.inline(value)}`);
    const isInline = this.format === "yaml" || (last.node.kind !== "scalar" && isOneLine(text, last.node));
    const written = isInline ? this.#style.inline(value) : this.#style.lines(value).join("\n");
    const indent = text.slice(lineStart(text, last.start), last.start);
    const added = this.#insertLines(lineEnd(text, end), indent, `${label}${written}${tail[1] ?? ""}`.split("\n"));
    return tail[1] ? added : splice(added, end, end, ",");
  }
}

/**
 * `text` with one operation applied. A `move` only renames a key, and an `add` to a list only appends.
 * @throws NotEditable
 */
export function patchText(text: string, format: Format, operation: PatchOperation): string {
  const editor = new Editor(text, format);
  const steps = stepsOfPointer(operation.path);
  const key = at(steps, steps.length - 1);
  const holder = steps.slice(0, -1).reduce((node, step) => entryOf(node, step).node, editor.tree);
  switch (operation.op) {
    case "add":
      return editor.append(holder, holder.kind === "list" ? undefined : key, operation.value);
    case "replace":
      return editor.replace(entryOf(holder, key), operation.value);
    case "remove":
      return editor.remove(holder, entryOf(holder, key));
    case "move":
      return editor.rename(entryOf(holder, stepsOfPointer(operation.from).pop() ?? ""), key);
  }
}
