import { type Alias, isAlias, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { isObject, type JsonObject, MAX_NESTING, setOwn } from "../common";
import { MAX_ALIAS_EXPANSION } from "./limits";
import { nestingFault, SyntaxFault } from "./syntax";
import { Unquoted } from "./unquoted";

/** A key as it was typed: `007` and `null` are names like any other. */
export function keyText(key: ParsedNode | null): string | undefined {
  return isScalar(key) ? key.source : undefined;
}

/** Spaces that look like indentation, or like the space after a colon or a dash, but that YAML takes for text. */
const ODD_SPACE = /(?<=^ {0,200}-?|:)[\u00a0\u2000-\u200a\u202f\u3000]/m;

export function oddSpaceFault(source: string, offset: number): SyntaxFault | undefined {
  const index = source.search(ODD_SPACE);
  if (index < 0) return undefined;
  const message = "This is a no-break or wide space, as in text copied from a web page. YAML needs a plain space.";
  return new SyntaxFault("invalid_syntax", message, offset + index);
}

/** YAML reads `{ cost: 1,60 }` as a cost of 1 and an empty key "60", and an empty key counts as left out. */
const NO_COLON =
  'Expected a key, then ": ". Inside { }, a comma ends a value: write a number as 80000 or 1.6, and quote text that has a comma.';

function scalarValue({ value, source, range }: Scalar.Parsed): unknown {
  return typeof value === "number" || typeof value === "boolean" ? new Unquoted(value, source, range[0]) : value;
}

/**
 * Turns YAML nodes into JSON, yet to be settled. The library's `toJS` shares aliased values and bounds only their number, so that
 * whoever copies the result would meet the whole expansion; here each alias is copied, and paid for by its size.
 */
export class YamlValues {
  readonly repeats: { key: string; offset: number }[] = [];
  readonly #anchors = new Map<string, unknown>();
  #expansion = 0;

  read(node: ParsedNode | null, depth: number): unknown {
    if (node === null) return null;
    if (isAlias(node)) return this.#expand(node, depth);
    const value = isScalar(node) ? scalarValue(node) : this.#collection(node, depth);
    if (node.anchor) this.#anchors.set(node.anchor, value);
    return value;
  }

  #collection(node: Exclude<ParsedNode, Alias.Parsed | Scalar.Parsed>, depth: number): unknown {
    if (depth >= MAX_NESTING) throw nestingFault(node.range[0]);
    return isSeq(node) ? node.items.map((item) => this.read(item, depth + 1)) : this.#mapping(node, depth);
  }

  #mapping(node: YAMLMap.Parsed, depth: number): JsonObject {
    const object: JsonObject = {};
    const typedKeys = new Set<string>();
    for (const pair of node.items) {
      const offset = (pair.key ?? node).range[0];
      const key = keyText(pair.key);
      if (key === undefined) {
        throw new SyntaxFault("invalid_syntax", 'A key must be text. Quote a value that starts with "{".', offset);
      }
      const isPlain = isScalar(pair.key) && pair.key.type === "PLAIN";
      const oddSpace = isPlain && oddSpaceFault(key, offset);
      if (oddSpace) throw oddSpace;
      if (node.flow && pair.value === null) throw new SyntaxFault("invalid_syntax", NO_COLON, offset);
      if (typedKeys.has(key)) this.repeats.push({ key, offset });
      typedKeys.add(key);
      const value = this.read(pair.value, depth + 1);
      if (key === "<<" && isPlain) mergeInto(object, value, offset);
      else setOwn(object, key, value);
    }
    return object;
  }

  #expand({ source, range: [offset] }: Alias.Parsed, depth: number): unknown {
    if (this.#anchors.has(source)) return this.#copy(this.#anchors.get(source), depth, offset);
    const message = 'This alias names no value that ends before it. If it is text that starts with "*", quote it.';
    throw new SyntaxFault("invalid_syntax", message, offset);
  }

  #copy(value: unknown, depth: number, offset: number): unknown {
    this.#expansion +=
      typeof value === "string" ? 1 + value.length : value instanceof Unquoted ? value.source.length : 1;
    if (this.#expansion > MAX_ALIAS_EXPANSION) {
      const message = `Aliases expand past the limit of ${MAX_ALIAS_EXPANSION} values and characters.`;
      throw new SyntaxFault("too_many_aliases", message, offset);
    }
    if (typeof value !== "object" || value === null || value instanceof Unquoted) return value;
    if (depth >= MAX_NESTING) throw nestingFault(offset);
    if (Array.isArray(value)) return value.map((item) => this.#copy(item, depth + 1, offset));
    const copy: JsonObject = {};
    for (const [key, item] of Object.entries(value)) {
      this.#expansion += key.length;
      setOwn(copy, key, this.#copy(item, depth + 1, offset));
    }
    return copy;
  }
}

/** YAML's merge key: a mapping's own keys win, then those of the earlier source. */
function mergeInto(object: JsonObject, sources: unknown, offset: number): void {
  for (const source of [sources].flat()) {
    if (!isObject(source) || source instanceof Unquoted)
      throw new SyntaxFault("invalid_syntax", '"<<" takes a mapping, or a list of them.', offset);
    for (const [key, value] of Object.entries(source)) if (!Object.hasOwn(object, key)) setOwn(object, key, value);
  }
}
