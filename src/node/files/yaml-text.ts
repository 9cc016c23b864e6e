import { Composer, type CST, type Document, isMap, isScalar, isSeq, Lexer, type ParsedNode, Parser } from "yaml";
import type { Path } from "../../common/issue";
import { MAX_NESTING } from "../../common/json";
import { MAX_YAML_LENGTH, MIB } from "./limits";
import { nestingFault, type ParsedText, SyntaxFault } from "./syntax";
import { keyText, YamlValues } from "./yaml-values";

// The library's own search for repeated keys is quadratic, and tags beyond JSON's types have no meaning here.
const OPTIONS = { schema: "core", uniqueKeys: false, resolveKnownTags: false } as const;

/** Besides the open collections, the parser's stack holds the document and a scalar. */
const MAX_PARSER_STACK = MAX_NESTING + 2;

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
    if (error) {
      const hint = error.code === "BLOCK_AS_IMPLICIT_KEY" ? ' Check the indentation, and quote text with ": ".' : "";
      throw new SyntaxFault("invalid_syntax", `Invalid YAML. ${error.message}.${hint}`, error.pos[0]);
    }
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

export function parseYaml(text: string): ParsedText {
  if (text.length > MAX_YAML_LENGTH) {
    const message = `It is larger than the limit of ${MAX_YAML_LENGTH / MIB} MiB for YAML. Save it as JSON.`;
    throw new SyntaxFault("file_too_large", message, 0);
  }
  const root = onlyDocument(text)?.contents ?? null;
  const values = new YamlValues();
  const value = root === null ? undefined : values.read(root, 0);
  return { value, repeats: values.repeats, offsetOf: (path) => offsetIn(root, path) };
}
