import fc from "fast-check";
import { parse as parseJson } from "jsonc-parser";
import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { patchedJson, pointerTo } from "../../src/common";
import { patchText } from "../../src/files/edit/patch-text";

const add = (path, value) => ({ op: "add", path, value }) as const;

describe("patching a text", () => {
  it.each([
    ["json", '{"a":[1]}', add("/a/-", { b: [2] }), '{"a":[1,{"b":[2]}]}'],
    ["json", '{\r\n\t"a": 1 // one\r\n}', add("/b", [2]), '{\r\n\t"a": 1, // one\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'],
    [
      "json",
      '{\n  "a": [\n    { "b": 1 },\n  ]\n}',
      add("/a/-", { b: 2 }),
      '{\n  "a": [\n    { "b": 1 },\n    { "b": 2 },\n  ]\n}',
    ],
    ["json", '{\n  "a": 1,\n  "b": 2\n}', { op: "remove", path: "/b" }, '{\n  "a": 1\n}'],
    [
      "yaml",
      "a:\n- b: 1 # one\n  # under\n# after\nc: 2",
      add("/a/-", { b: ["no"] }),
      'a:\n- b: 1 # one\n  # under\n- b:\n  - "no"\n# after\nc: 2',
    ],
    [
      "yaml",
      "a:\n    -   b: |\n            text\n",
      add("/a/-", { b: 1, c: 2 }),
      "a:\n    -   b: |\n            text\n    -   b: 1\n        c: 2\n",
    ],
    ["yaml", "a: # none\nb: 1\n", { op: "replace", path: "/a", value: ["x,y"] }, 'a: ["x,y"] # none\nb: 1\n'],
    ["yaml", "a_b: 1 # why\r", { op: "move", from: "/a_b", path: "/aB" }, "aB: 1 # why\r"],
    ["yaml", "a: 1\n# on b\nb: 2\n", { op: "remove", path: "/a" }, "# on b\nb: 2\n"],
    ["yaml", "a: 1 # on a\nb: 2 # on b\nc: 3\n", { op: "remove", path: "/b" }, "a: 1 # on a\n# on b\nc: 3\n"],
  ] as const)("keeps the layout of %s %j", (format, text, operation, patched) => {
    expect(patchText(text, format, operation)).toBe(patched);
  });

  const WRITERS = [
    ["json", (value) => JSON.stringify(value)],
    ["json", (value) => JSON.stringify(value, undefined, "\t").replace(/,$/gm, ", // c")],
    ["yaml", (value) => stringify(value)],
    ["yaml", (value) => stringify(value, { indent: 4, indentSeq: false })],
    ["yaml", (value) => stringify(value, { collectionStyle: "flow", lineWidth: 30 })],
  ] as const;

  function* operationsOn(json, value, path = []) {
    if (typeof json !== "object") return;
    yield add(pointerTo([...path, Array.isArray(json) ? "-" : "new"]), value);
    for (const key of Object.keys(json)) {
      const own = pointerTo([...path, key]);
      yield* operationsOn(json[key], value, [...path, key]);
      if (Array.isArray(json)) continue;
      yield { op: "replace", path: own, value };
      yield { op: "move", from: own, path: pointerTo([...path, "new"]) };
      if (Object.keys(json).length > 1) yield { op: "remove", path: own };
    }
  }

  it("gives a text that reads as the patched value, in any style", () => {
    const scalar = fc.constantFrom(1, true, "a", "no", "a, b", "x: y", "#", "two\nlines", "", "é/~");
    const map = (inner) => fc.dictionary(fc.constantFrom("a", "b/~", "c d"), inner, { noNullPrototype: true });
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof({ maxDepth: 2 }, scalar, fc.array(tie("json"), { maxLength: 3 }), map(tie("json"))),
    }));
    const style = fc.tuple(fc.constantFrom(...WRITERS), fc.constantFrom("\n", "\r\n"));
    const property = fc.property(map(json), json, style, (before, value, [[format, write], newline]) => {
      const text = write(before).replaceAll("\n", newline);
      for (const operation of operationsOn(before, value)) {
        const patched = patchText(text, format, operation);
        const errors = [];
        const read = format === "json" ? parseJson(patched, errors) : parse(patched.replaceAll("\r", ""));
        expect([read, errors], patched).toEqual([patchedJson(before, [operation]), []]);
      }
    });
    fc.assert(property, { seed: 14, numRuns: 60 });
  });
});
