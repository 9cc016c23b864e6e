import { stringify } from "yaml";
import { isObject } from "../../common";
import type { Format } from "../document";
import { columnOf, isOneLine, nodesOf, type TextNode } from "./text-tree";

const LONGEST_INLINE_LIST = 100;

function isCollection(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Quoted as it must be inside brackets, and for a reader of YAML 1.1, to which `no` is false. */
function yamlScalar(value: unknown): string {
  const options = { collectionStyle: "flow", compat: "yaml-1.1", lineWidth: 0, doubleQuotedAsJSON: true } as const;
  const text = stringify([value], options).trim().slice(1, -1).trim();
  return text.includes("\n") ? JSON.stringify(value) : text;
}

/** How a file is written, so that what is added looks like the rest. */
export class Style {
  readonly newline: string;
  readonly #indent: string;
  /** Whether small objects stand on one line. */
  readonly #isCompact: boolean;
  readonly #indentsLists: boolean;
  /** What follows a colon or a comma, and what stands inside braces. */
  readonly gap: string;
  readonly #padding: string;

  constructor(
    text: string,
    tree: TextNode,
    private readonly format: Format,
  ) {
    const nodes = [...nodesOf(tree)];
    const inline = nodes.find(
      (node) => node.kind === "map" && !node.isBlock && node.entries.length > 0 && isOneLine(text, node),
    );
    const steps = nodes
      .filter(({ kind }) => kind === "map")
      .flatMap(({ entries }) => entries.filter(({ node }) => node.isBlock))
      .map(({ start, node }) => ({ kind: node.kind, width: columnOf(text, node.start) - columnOf(text, start) }));
    const yamlIndent = " ".repeat(steps.find(({ width }) => width > 0)?.width ?? 2);
    this.newline = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
    this.#indent = format === "json" ? (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ") : yamlIndent;
    this.#isCompact = inline !== undefined;
    this.#indentsLists = steps.find(({ kind }) => kind === "list")?.width !== 0;
    this.gap = format === "json" && !/":\s/.test(text) ? "" : " ";
    this.#padding = inline && text[inline.start + 1] !== " " ? "" : " ";
  }

  /** On one line. */
  inline(value: unknown): string {
    if (!isCollection(value)) return this.format === "yaml" ? yamlScalar(value) : JSON.stringify(value);
    const parts = Object.entries(value).map(([key, part]) => this.#label(value, key) + this.inline(part));
    const inside = parts.join(`,${this.gap}`);
    return Array.isArray(value) ? `[${inside}]` : `{${this.#padding}${inside}${this.#padding}}`;
  }

  /** Spread over lines, of which the first is not indented. In YAML, that is block style. */
  lines(value: unknown): string[] {
    if (!isCollection(value) || Object.keys(value).length === 0) return [this.inline(value)];
    const entries = Object.entries(value);
    if (this.format === "yaml")
      return entries.flatMap(([key, part]) => this.#blockEntry(this.#label(value, key), part));
    const inner = entries.flatMap(([key, part], index) => {
      const text = this.#staysInline(part) ? this.inline(part) : this.lines(part).join("\n");
      return `${this.#label(value, key)}${text}${index < entries.length - 1 ? "," : ""}`.split("\n");
    });
    const [open, close] = Array.isArray(value) ? ["[", "]"] : ["{", "}"];
    return [open, ...inner.map((line) => this.#indent + line), close];
  }

  #blockEntry(label: string, value: unknown): string[] {
    if (this.#staysInline(value)) return [(label || "- ") + this.inline(value)];
    if (label === "") return this.lines(value).map((line, index) => (index === 0 ? "- " : "  ") + line);
    const indent = Array.isArray(value) && !this.#indentsLists ? "" : this.#indent;
    return [label.trimEnd(), ...this.lines(value).map((line) => indent + line)];
  }

  #label(holder: object, key: string): string {
    return Array.isArray(holder) ? "" : `${this.inline(key)}:${this.gap}`;
  }

  #staysInline(value: unknown): boolean {
    if (!isCollection(value) || Object.keys(value).length === 0) return true;
    return this.#isCompact && (isObject(value) || JSON.stringify(value).length <= LONGEST_INLINE_LIST);
  }
}
