import { type Node, type ParseErrorCode, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { type JsonObject, MAX_NESTING, mayHoldSecret, type Path, quote, setOwn } from "../common";
import { nestingFault, numberFault, type ParsedText, SyntaxFault } from "./syntax";

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

const COMPLAINTS: Record<ReturnType<typeof printParseErrorCode>, string> = {
  InvalidSymbol: "Keys and text go in straight double quotes; the only bare words are true, false and null.",
  InvalidNumberFormat: "This number is malformed.",
  PropertyNameExpected: "A key in double quotes is expected.",
  ValueExpected: "A value is expected.",
  ColonExpected: "A colon is expected after the key.",
  CommaExpected: "A comma is missing before this.",
  CloseBraceExpected: 'A closing "}" is missing.',
  CloseBracketExpected: 'A closing "]" is missing.',
  EndOfFileExpected: "The file goes on after its value has ended. A file holds one value.",
  InvalidCommentToken: "This comment is malformed.",
  UnexpectedEndOfComment: "This comment is never closed.",
  UnexpectedEndOfString: "This text has no closing quote on its line.",
  UnexpectedEndOfNumber: "This number is cut short.",
  InvalidUnicode: "In this text, \\u is not followed by four hex digits. Write a backslash as \\\\.",
  InvalidEscapeCharacter: "This text has an unknown escape. Write a backslash as \\\\.",
  InvalidCharacter: "This text holds a raw tab or other control character. Write a tab as \\t.",
  "<unknown ParseErrorCode>": "It cannot be read from here on.",
};

function describeToken(token: string): string {
  if (token === "") return "the end of the file";
  const invisible = /[\p{Z}\p{C}]/u.exec(token.startsWith('"') ? "" : token)?.[0].codePointAt(0);
  if (invisible === undefined) return token.startsWith('"') ? token.slice(0, 40) : quote(token.slice(0, 40));
  return `the invisible character U+${invisible.toString(16).toUpperCase().padStart(4, "0")}`;
}

function parseFault(code: ParseErrorCode, token: string, offset: number, path: Path): SyntaxFault {
  const complaint = token.startsWith("#") ? "Comments start with //." : COMPLAINTS[printParseErrorCode(code)];
  const where = token.length > 1 && mayHoldSecret(path) ? "here" : `at ${describeToken(token)}`;
  return new SyntaxFault("invalid_syntax", `Invalid JSON ${where}. ${complaint}`, offset);
}

function offsetIn(root: Node | undefined, path: Path): number {
  let node = root;
  let offset = root?.offset ?? 0;
  for (const key of path) {
    const entry =
      typeof key === "number"
        ? node?.children?.[key]
        : node?.children?.find((property) => property.children?.[0]?.value === key);
    if (!entry) break;
    offset = entry.offset;
    node = entry.type === "property" ? entry.children?.[1] : entry;
  }
  return offset;
}

function readTokens(text: string): Omit<ParsedText, "offsetOf"> {
  const top: unknown[] = [];
  const parents: (unknown[] | JsonObject)[] = [];
  const repeats: { key: string; offset: number }[] = [];
  let current: unknown[] | JsonObject = top;
  let key = "";
  const outerKeys: string[] = [];

  function add(value: unknown): void {
    if (Array.isArray(current)) current.push(value);
    else setOwn(current, key, value);
  }
  function enter(container: unknown[] | JsonObject, offset: number): void {
    if (parents.length >= MAX_NESTING) throw nestingFault(offset);
    add(container);
    parents.push(current);
    outerKeys.push(key);
    current = container;
  }
  function leave(): void {
    current = parents.pop() ?? top;
    key = outerKeys.pop() ?? "";
  }

  visit(
    text,
    {
      onObjectBegin: (offset) => enter({}, offset),
      onArrayBegin: (offset) => enter([], offset),
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty(name, offset) {
        if (Object.hasOwn(current, name)) repeats.push({ key: name, offset });
        key = name;
      },
      onLiteralValue(value: unknown, offset, length) {
        if (value === Infinity || value === -Infinity) throw numberFault(text.slice(offset, offset + length), offset);
        add(value);
      },
      onError(code, offset, length) {
        throw parseFault(code, text.slice(offset, offset + length), offset, [...outerKeys, key]);
      },
    },
    OPTIONS,
  );
  return { value: top[0], repeats };
}

/** JSON with comments and trailing commas, that can say where a value or a fault is. */
export function parseJson(text: string): ParsedText {
  // Only a file with a problem pays for a tree.
  let tree: Node | undefined;
  return {
    ...readTokens(text),
    offsetOf(path) {
      tree ??= parseTree(text, [], OPTIONS);
      return offsetIn(tree, path);
    },
  };
}
