import {
  validateHostedBatch,
  validateScenarioV1,
  validateScenarioV2,
  validateSubmissionsV1,
  validateSubmissionsV2,
} from "../../schema/generated/scenario.js";
import schemaV1 from "../../schema/scenario.v1.schema.json";
import schemaV2 from "../../schema/scenario.v2.schema.json";
import type { Validator } from "../../schema/validator";
import { type Path, quote } from "../common/issue";
import { isObject, type JsonObject } from "../common/json";
import { propertiesAt } from "../common/schema-walk";
import { type Violation, violationsOf } from "../common/violations";
import type { FactoryEmulatorScenarioIssue, FactoryEmulatorScenarioIssueCode } from "./issues";
import { FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION, SCENARIO_V2 } from "./scenario";
import { readStartAt } from "./start-at";

/** The JSON Schema of scenario v1. */
export const scenarioSchema: Readonly<JsonObject> = schemaV1;

function codeOf({ kind, path }: Violation): FactoryEmulatorScenarioIssueCode {
  const [root, , ruleField] = path;
  if (kind === "unknown-key") return "unsupported_field";
  if (kind === "missing") return "missing_required_field";
  if (kind === "type") return "invalid_type";
  if (root === "schemaVersion") return "unsupported_schema_version";
  if (root === "startAt") return "invalid_start_at";
  if (kind === "pattern" && (path.at(-1) === "id" || path.at(-1) === "name")) return "unstable_identity";
  if (root === "unmatched") return "invalid_unmatched";
  if (root !== "rules") return "invalid_value";
  if (ruleField === "cursor") return "invalid_cursor";
  if (ruleField === "exhaustion") return "invalid_exhaustion";
  return ruleField === "outcomes" || ruleField === "choices" ? "invalid_outcome" : "invalid_value";
}

function check(
  validate: Validator,
  value: unknown,
  schema: JsonObject,
  start?: unknown,
): FactoryEmulatorScenarioIssue[] {
  const keysAt = (path: Path): string[] =>
    [...propertiesAt(schema, path, start).keys()].filter((key) => key !== "$schema");
  return violationsOf(validate, value, keysAt).map((violation) => ({
    category: "structure",
    code: codeOf(violation),
    path: violation.path,
    message:
      violation.path[0] === "schemaVersion"
        ? `Must be ${quote(SCENARIO_V2)} or ${quote(FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION)}.`
        : violation.message,
  }));
}

export function scenarioStructureIssues(json: unknown): FactoryEmulatorScenarioIssue[] {
  const { schemaVersion, startAt } = isObject(json) ? json : ({} as JsonObject);
  const issues =
    schemaVersion === SCENARIO_V2
      ? check(validateScenarioV2, json, schemaV2)
      : check(validateScenarioV1, json, schemaV1);
  if (
    typeof startAt === "string" &&
    readStartAt(startAt) === "invalid" &&
    !issues.some(({ path }) => path[0] === "startAt")
  ) {
    const message = `${quote(startAt)} is not a real RFC 3339 time, such as 2030-01-02T03:04:05Z.`;
    issues.push({ category: "structure", code: "invalid_start_at", path: ["startAt"], message });
  }
  return issues;
}

/** Upstream's list or batch of submissions, by the rules of the run's scenario version. */
export function submissionsStructureIssues(json: unknown, isV1: boolean): FactoryEmulatorScenarioIssue[] {
  return isV1
    ? check(validateSubmissionsV1, json, schemaV1, schemaV1.$defs.submissions)
    : check(validateSubmissionsV2, json, schemaV2, schemaV2.$defs.submissions);
}

export function hostedBatchStructureIssues(json: unknown): FactoryEmulatorScenarioIssue[] {
  return check(validateHostedBatch, json, schemaV2, schemaV2.$defs.hostedBatch);
}
