import schemaV1 from "../../../schema/scenario.v1.schema.json";
import type { JsonObject } from "../../common";

/** The JSON Schema of scenario v1. */
export const scenarioSchema: Readonly<JsonObject> = schemaV1;
