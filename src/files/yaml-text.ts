import {
  Composer,
  type CST,
  type Document,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLError,
} from "yaml";
import { MAX_NESTING, type Path } from "../common";
import { MAX_YAML_LENGTH, MAX_YAML_TOKENS, MIB } from "./limits";
import { nestingFault, type ParsedText, SyntaxFault } from "./syntax";
import type { TextFields } from "./text-fields";
import { settle } from "./unquoted";
import { keyText, oddSpaceFault, YamlValues } from "./yaml-values";

// The library's own search for repeated keys is quadratic, and tags beyond JSON's types have no meaning here.
const OPTIONS = { schema: "core", uniqueKeys: false, resolveKnownTags: false } as const;

/** Besides the open collections, the parser's stack holds the document and a scalar. */
const MAX_PARSER_STACK = MAX_NESTING + 2;

const HINTS = new Map([
  ["TAG_RESOLVE_FAILED", ' Quote text that starts with "!".'],
  ["BLOCK_AS_IMPLICIT_KEY", ' Check the indentation, and quote text that holds ": ".'],
  ["MULTILINE_IMPLICIT_KEY", " Check that each key is followed by a colon and a space."],
]);

function sizeFault(limit: string): SyntaxFault {
  return new SyntaxFault("file_too_large", `It is larger than the limit of ${limit} for YAML. Save it as JSON.`, 0);
}

/** A pass of the lexer alone is cheap, so a refusal is quick. */
function checkSize(text: string): void {
  if (text.length > MAX_YAML_LENGTH) throw sizeFault(`${MAX_YAML_LENGTH / MIB} MiB`);
  let count = 0;
  for (const _ of new Lexer().lex(text)) if (++count > MAX_YAML_TOKENS) throw sizeFault(`${MAX_YAML_TOKENS} tokens`);
}

function parseFault({ code, message, pos: [start, end] }: YAMLError, text: string): SyntaxFault {
  // After a colon the library quotes the source, which may be a password that starts with ! or |.
  const cause = message.replace(/: .*/s, "");
  return (
    oddSpaceFault(text.slice(start, end), start) ??
    new SyntaxFault("invalid_syntax", `Invalid YAML. ${cause}.${HINTS.get(code) ?? ""}`, start)
  );
}

function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_PARSER_STACK) throw nestingFault(parser.offset);
  }
  yield* parser.end();
}

/** A stray `---` at either end makes an empty document. */
function hasContent({ contents }: Document.Parsed): boolean {
  return contents !== null && !(isScalar(contents) && contents.value === null);
}

function onlyDocument(text: string): Document.Parsed | undefined {
  let only: Document.Parsed | undefined;
  for (const document of new Composer(OPTIONS).compose(tokensOf(text), true, text.length)) {
    const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (error) throw parseFault(error, text);
    if (!hasContent(document)) continue;
    if (only) {
      const message = "A second YAML document starts here. Keep one document a file.";
      throw new SyntaxFault("several_documents", message, document.range[0]);
    }
    only = document;
  }
  return only;
}

function offsetIn(root: ParsedNode | null, path: Path): number {
  let node = root;
  let offset = root?.range[0] ?? 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => keyText(item.key) === key) : undefined;
    const entry = isSeq(node) && typeof key === "number" ? node.items[key] : pair?.key;
    if (!entry) break;
    offset = entry.range[0];
    node = pair ? pair.value : entry;
  }
  return offset;
}

export function parseYaml(text: string, fields: TextFields): ParsedText {
  checkSize(text);
  const root = onlyDocument(text)?.contents ?? null;
  const values = new YamlValues();
  const value = root === null ? undefined : settle(values.read(root, 0), fields);
  return { value, repeats: values.repeats, offsetOf: (path) => offsetIn(root, path) };
}
