import { type Node, parseTree } from "jsonc-parser";
import { type Document, isAlias, isScalar, isSeq, type ParsedNode, parseDocument } from "yaml";
import { known } from "../../common";
import type { Format } from "../document";
import { keyText } from "../yaml-values";

/** Where a value stands in a text, without the space and the comments after it. JSON and YAML look alike here. */
export interface TextNode {
  readonly kind: "scalar" | "list" | "map" | "alias";
  readonly start: number;
  readonly end: number;
  /** Laid out by indentation, and not in brackets. */
  readonly isBlock: boolean;
  readonly entries: readonly TextEntry[];
  /** What an alias stands for. */
  resolve?(): TextNode;
}

export interface TextEntry {
  /** A list's are its indexes. */
  readonly key: string;
  readonly start: number;
  readonly keyEnd: number;
  readonly node: TextNode;
}

function item(node: TextNode, index: number): TextEntry {
  return { key: String(index), start: node.start, keyEnd: node.start, node };
}

function fromJson({ type, offset, length, children = [] }: Node): TextNode {
  const entries = children.map((child, index): TextEntry => {
    if (child.type !== "property") return item(fromJson(child), index);
    const [key, value] = [known(child.children?.[0]), known(child.children?.[1])];
    return { key: key.value, start: key.offset, keyEnd: key.offset + key.length, node: fromJson(value) };
  });
  const kind = type === "object" ? "map" : type === "array" ? "list" : "scalar";
  return { kind, start: offset, end: offset + length, isBlock: false, entries };
}

function leaf(start: number, end: number): TextNode {
  return { kind: "scalar", start, end, isBlock: false, entries: [] };
}

function fromYaml(node: ParsedNode, document: Document, text: string): TextNode {
  const [start, end] = node.range;
  const read = (inner: ParsedNode): TextNode => fromYaml(inner, document, text);
  if (isScalar(node)) return leaf(start, start + text.slice(start, end).trimEnd().length);
  if (isAlias(node)) {
    return { ...leaf(start, end), kind: "alias", resolve: () => read(node.resolve(document) as ParsedNode) };
  }
  const entries = isSeq(node)
    ? node.items.map((inner, index) => item(read(inner), index))
    : node.items.map(({ key, value }): TextEntry => {
        const [keyStart, keyEnd] = key.range;
        return { key: keyText(key) ?? "", start: keyStart, keyEnd, node: value ? read(value) : leaf(keyEnd, keyEnd) };
      });
  const isBlock = !node.flow;
  return {
    kind: isSeq(node) ? "list" : "map",
    start,
    end: isBlock ? known(entries.at(-1)).node.end : end,
    isBlock,
    entries,
  };
}

/** `text` has been read before, so it is sound. It may have any line ends. */
export function textTree(text: string, format: Format): TextNode {
  const even = text.replace(/\r(?!\n)/g, "\n");
  if (format === "json") return fromJson(known(parseTree(even, [], { allowTrailingComma: true })));
  // Only the first document is read, which leaves out the prompt after front matter.
  const document = parseDocument(even, { schema: "core", uniqueKeys: false, logLevel: "silent" });
  return document.contents ? fromYaml(document.contents, document, even) : leaf(0, 0);
}

export function* nodesOf(node: TextNode): Generator<TextNode> {
  yield node;
  for (const entry of node.entries) yield* nodesOf(entry.node);
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : Math.max(text.lastIndexOf("\n", offset - 1), text.lastIndexOf("\r", offset - 1)) + 1;
}

export function lineEnd(text: string, offset: number): number {
  const length = text.slice(offset).search(/[\r\n]/);
  return length < 0 ? text.length : offset + length;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

export function isOneLine(text: string, { start, end }: { start: number; end: number }): boolean {
  return !/[\r\n]/.test(text.slice(start, end));
}
