import { existsSync, readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020";
import addFormats from "ajv-formats";
import { expect } from "vitest";

const CORPUS = new URL("../../../shared/corpus/", import.meta.url);
let ajv = null;

/** Checks a value against a definition of hosted's schema, or "event". The schemas are not part of the repository. */
export function expectHosted(name, value) {
  if (!existsSync(CORPUS)) return;
  const read = (file) => JSON.parse(readFileSync(new URL(file, CORPUS), "utf8"));
  ajv ??= addFormats(new Ajv({ allowUnionTypes: true }))
    .addSchema(read("hosted-api.schema.json"), "api")
    .addSchema(read("factory-event.schema.json"), "event");
  ajv.validate(name === "event" ? name : `api#/$defs/${name}`, value);
  expect(ajv.errors, `${name}: ${JSON.stringify(value)}`).toBeNull();
}
