import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, it } from "vitest";
import bakeryFactory from "../../fixtures/bakery/factory.json";
import bakeryV1 from "../../fixtures/bakery/scenario.v1.json";
import bakeryV2 from "../../fixtures/bakery/scenario.v2.json";
import factorySchema from "../../schema/factory.schema.json";
import { validateFactory } from "../../schema/generated/factory.js";
import { validateScenarioV1, validateScenarioV2 } from "../../schema/generated/scenario.js";
import schemaV1 from "../../schema/scenario.v1.schema.json";
import schemaV2 from "../../schema/scenario.v2.schema.json";
import { randomRun, seeded } from "../support/random-run";

const ajv = new Ajv({ allErrors: true, allowUnionTypes: true, strictTypes: false });
const runs = fc.sample(randomRun, { seed: 1, numRuns: 12 });
const ODD_VALUES = [
  undefined,
  null,
  true,
  -1,
  0,
  0.5,
  1e10,
  NaN,
  "",
  " ",
  "é!",
  "😀".repeat(200),
  [],
  [{}],
  {},
  { x: 1 },
];

function holdersIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return [value, ...Object.values(value).flatMap(holdersIn)];
}

function mangle(document, edits) {
  const copy = structuredClone(document);
  for (const [where, which, value] of edits) {
    const holders = holdersIn(copy);
    const holder = holders[where % holders.length];
    const keys = [...Object.keys(holder), Array.isArray(holder) ? holder.length : "a/b"];
    const key = keys[which % keys.length];
    if (value === undefined) delete holder[key];
    else holder[key] = structuredClone(value);
  }
  return copy;
}

function errorsOf(validate, document) {
  if (validate(document)) return [];
  const errors = validate.errors.filter(({ keyword }) => keyword !== "if");
  return errors.map(({ instancePath, keyword, params }) => {
    const { comparison: _, allowed: __, ...rest } = params;
    return { instancePath, keyword, ...rest };
  });
}

it.each([
  ["Factory", validateFactory, factorySchema, [bakeryFactory, ...runs.map(({ factory }) => factory)]],
  ["scenario v1", validateScenarioV1, schemaV1, [bakeryV1]],
  ["scenario v2", validateScenarioV2, schemaV2, [bakeryV2, ...runs.map(({ scenario }) => scenario)]],
])("the generated %s validator reports what plain Ajv does", (_, generated, schema, documents) => {
  const plain = ajv.compile(schema);
  const edit = fc.noBias(fc.tuple(fc.nat(9_999), fc.nat(99), fc.constantFrom(...ODD_VALUES)));
  const keywords = new Set();
  fc.assert(
    fc.property(fc.constantFrom(...documents), fc.array(edit, { maxLength: 6 }), (document, edits) => {
      const mangled = mangle(document, edits);
      const errors = errorsOf(plain, mangled);
      expect(errorsOf(generated, mangled)).toEqual(errors);
      for (const { keyword } of errors) keywords.add(keyword);
    }),
    seeded(600),
  );
  expect([...keywords]).toEqual(expect.arrayContaining(["type", "required", "minLength", "minimum"]));
});
