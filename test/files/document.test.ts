import { truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MAX_NESTING } from "../../src/common/json";
import { readDocument } from "../../src/files/document";
import { MAX_FILE_BYTES, MAX_YAML_LENGTH, MAX_YAML_TOKENS } from "../../src/files/limits";
import { folderWith, refusal } from "./support";

const read = (name: string, content: string | Buffer) => readDocument(join(folderWith({ [name]: content }), name));

const VALUE = { name: "校正 🙂 é", items: [1, true] };
const TEXTS = {
  json: '{\n  "name": "校正 🙂 é",\n  "items": [1, true]\n}\n',
  yaml: "name: 校正 🙂 é\nitems:\n  - 1\n  - true\n",
};
const SAVINGS: Record<string, (text: string) => string | Buffer> = {
  "a byte-order mark": (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "marked UTF-16LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "marked UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

describe.each(Object.entries(TEXTS))("a %s file", (extension, text) => {
  it.each(Object.entries(SAVINGS))("reads the same with %s", async (_, save) => {
    const { value, locate } = await read(`a.${extension}`, save(text));
    expect(value).toEqual(VALUE);
    expect(locate(["items", 1])).toMatchObject(extension === "json" ? { line: 3, column: 16 } : { line: 4, column: 5 });
  });

  it.each([`A.${extension.toUpperCase()}`, "a.txt", "a"])("is recognised as %s", async (name) => {
    expect((await read(name, text)).value).toEqual(VALUE);
  });

  it("keeps __proto__ as a key", async () => {
    const { value } = await read(`a.${extension}`, '{"__proto__": {"x": 1}}');
    expect(JSON.stringify(value)).toBe('{"__proto__":{"x":1}}');
  });

  it("may nest to the limit, and no further", async () => {
    const nested = (depth: number) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
    expect(JSON.stringify((await read(`a.${extension}`, nested(MAX_NESTING))).value)).toBe(nested(MAX_NESTING));
    for (const depth of [MAX_NESTING + 1, 500_000]) {
      expect(await refusal(read(`a.${extension}`, nested(depth)))).toEqual([expect.stringContaining("limit of 100")]);
    }
  });
});

it("takes comments and trailing commas in JSON", async () => {
  expect((await read("a.json", '// top\n{"a": [1,], /* b */ "c": "//d",}')).value).toEqual({ a: [1], c: "//d" });
});

it("takes aliases, merge keys and stray markers in YAML, and copies what is aliased", async () => {
  const { value } = await read("a.yaml", "---\nbase: &b {x: [1], y: 2}\n007: {y: 3, <<: *b}\n---\n");
  expect(value).toEqual({ base: { x: [1], y: 2 }, "007": { x: [1], y: 3 } });
  const { base, "007": merged } = value as Record<string, { x: number[] }>;
  expect(merged?.x).not.toBe(base?.x);
});

it("takes one anchor used a thousand times", async () => {
  const { value } = await read("a.yaml", `- &a {x: 1}\n${"- *a\n".repeat(1000)}`);
  expect(value).toHaveLength(1001);
});

const LAUGHS = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");

it.each<[string, string | Buffer, RegExp]>([
  ["a.json", Buffer.from('{\n "a": "caf\xe9"}', "latin1"), /^a.json:2:11: This is not valid UTF-8/],
  ["a.json", Buffer.from([0xff, 0xfe, 0, 0, 0x31, 0, 0, 0]), /UTF-32/],
  ["a.json", Buffer.from([0xff, 0xfe, 0x31, 0, 0x32]), /UTF-16LE: the file is cut short/],
  ["a.json", Buffer.from("{}", "utf16le"), /^a.json:1:2: .* UTF-16 without a byte-order mark/],
  ["a.json", '{"a": 1,\n "\\u0061": 2}', /^a.json:2:2: The key "a" is repeated/],
  ["a.yaml", "a: { tokens: 1,000,000 }", /^a.yaml:1:16: .* a comma ends a value/],
  ["a.yaml", "a: { cost: 1,60, b: 2 }", /^a.yaml:1:14: .* a comma ends a value/],
  ["a.yaml", "a: { b: , name: Smith, John }", /^a.yaml:1:24: .* a comma ends a value/],
  ["a.yaml", "a: { cost:1.60 }", /^a.yaml:1:6: Expected a key, then ": "/],
  ["a.yaml", "a: 1\n'a': 2", /^a.yaml:2:1: The key "a" is repeated/],
  ["a.json", '{"a": 1\n "b": 2}', /^a.json:2:2: Invalid JSON at "b". A comma is missing/],
  ["a.json", '{"a": [1', /the end of the file/],
  ["a.json", "{}\n{}", /^a.json:2:1: .* one value/],
  ["a.json", '{\u00a0"a": 1}', /invisible character U\+00A0/],
  ["a.json", "{“a”: 1}", /straight double quotes/],
  ["a.json", "[1e999]", /"1e999" is not a finite number/],
  ["a.yaml", "a: .nan", /".nan" is not a finite number/],
  ["a.json", "// nothing\n", /^a.json: The file is empty/],
  ["a.yaml", "# nothing\n", /^a.yaml: The file is empty/],
  ["a.yaml", "a: 1\n---\nb: 2", /^a.yaml:2:1: A second YAML document/],
  ["a.yaml", "a:\n\tb: 1", /^a.yaml:2:1: Invalid YAML. Tabs/],
  ["a.yaml", "a: !include b.yaml", /Unresolved tag. Quote text/],
  ["a.yaml", "a: &a [*a]", /^a.yaml:1:8: This alias names no value/],
  ["a.yaml", "a:\u00a01\nb: 2", /^a.yaml:1:3: This is a no-break/],
  ["a.yaml", "a:\n\u00a0\u00a0b: 2", /^a.yaml:2:1: This is a no-break/],
  ["a.yaml", "a:1\nb: 2", /followed by a colon and a space/],
  ["a.yaml", "```yaml\na: 1\n```", /Markdown code fence/],
  ["a.yaml", "\n".repeat(MAX_YAML_TOKENS + 1), /limit of 2000000 tokens/],
  ["a.yaml", "name: {{lead}}", /A key must be text/],
  ["a.yaml", `a0: &a0 ha\n${LAUGHS}`, /Aliases expand past the limit/],
  ["a.yaml", "#".repeat(MAX_YAML_LENGTH + 1), /limit of 4 MiB for YAML/],
])("names the cause: %s, case %#", async (name, content, message) => {
  expect(await refusal(read(name, content))).toEqual([expect.stringMatching(message)]);
});

it("refuses a file past the size limit, a missing file and a folder", async () => {
  const folder = folderWith({ "big.json": "", "sub/a": "" });
  truncateSync(join(folder, "big.json"), MAX_FILE_BYTES + 1);
  const refusals = await Promise.all(
    ["big.json", "gone", "sub"].map((name) => refusal(readDocument(join(folder, name)))),
  );
  expect(refusals.flat()).toEqual([
    "big.json: It is larger than the limit of 128 MiB.",
    "gone: It cannot be read: there is no such file or folder.",
    "sub: It cannot be read: it is a folder, not a file.",
  ]);
});

it.skipIf(process.platform === "win32")("stops reading a source that never ends", async () => {
  expect(await refusal(readDocument("/dev/zero", { maxBytes: 1 << 20 }))).toEqual([expect.stringContaining("1 MiB")]);
});
