import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MAX_NESTING } from "../../src/common/json";
import { parseJson } from "../../src/files/json-text";
import { plainJson } from "../../src/files/plain-json";

const awkwardText = fc
  .array(fc.constantFrom('"', "\\", ":", " ", "a"), { maxLength: 3 })
  .map((characters) => JSON.stringify(characters.join("")));
const { jsonText } = fc.letrec((tie) => ({
  jsonText: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(awkwardText, fc.constantFrom("-0", "1e3", "null")),
    fc.array(tie("jsonText"), { maxLength: 3 }).map((items) => `[${items}]`),
    fc
      .array(
        fc.tuple(
          fc.oneof(awkwardText, fc.constantFrom('"__proto__"', '"\\u0061"')),
          fc.constantFrom(":", " \n:"),
          tie("jsonText"),
        ),
        { maxLength: 4 },
      )
      .map((entries) => `{${entries.map((entry) => entry.join(""))}}`),
  ),
}));

describe("plainJson", () => {
  it("gives a value only where the full reader gives the same one and finds no repeated key", () => {
    const seen = { plain: 0, repeated: 0 };
    fc.assert(
      fc.property(jsonText, (text) => {
        // A comment is not strict JSON, so it forces the full reader.
        const { value, repeats } = parseJson(`${text}//`);
        const plain = plainJson(text);
        if (repeats.length > 0) seen.repeated += 1;
        if (plain === undefined) return;
        seen.plain += 1;
        expect({ value: plain, repeats: [] }).toEqual({ value, repeats });
      }),
      { seed: 1, numRuns: 3_000 },
    );
    expect(seen.plain).toBeGreaterThan(1_000);
    expect(seen.repeated).toBeGreaterThan(100);
  });

  it("reads a text that quotes JSON", () => {
    const value = { prompt: 'Answer {"verdict": "yes"}.' };
    expect(plainJson(JSON.stringify(value))).toEqual(value);
  });

  it("leaves nesting past the limit, and numbers that overflow, to the full reader", () => {
    const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
    expect(plainJson(nested(MAX_NESTING))).toEqual(parseJson(`${nested(MAX_NESTING)}//`).value);
    expect(plainJson(nested(MAX_NESTING + 1))).toBeUndefined();
    expect(plainJson('{"a": [-1e999]}')).toBeUndefined();
  });
});
