import {
  validateHostedBatch,
  validateScenarioV1,
  validateScenarioV2,
  validateSubmissionsV1,
  validateSubmissionsV2,
} from "../../../schema/generated/scenario.js";
import type { Validator } from "../../../schema/validator";
import { isObject, type JsonObject, quote, type Violation, violationsOf } from "../../common";
import type { FactoryEmulatorScenarioIssue, FactoryEmulatorScenarioIssueCode } from "./issues";
import { FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION, SCENARIO_V2 } from "./scenario";
import { readStartAt, startAtProblem } from "./start-at";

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

function check(validate: Validator, value: unknown): FactoryEmulatorScenarioIssue[] {
  return violationsOf(validate, value).map((violation) => ({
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
  const issues = schemaVersion === SCENARIO_V2 ? check(validateScenarioV2, json) : check(validateScenarioV1, json);
  if (
    typeof startAt === "string" &&
    readStartAt(startAt) === "invalid" &&
    !issues.some(({ path }) => path[0] === "startAt")
  ) {
    const message = startAtProblem(startAt);
    issues.push({ category: "structure", code: "invalid_start_at", path: ["startAt"], message });
  }
  return issues;
}

/** Upstream's list or batch of submissions, by the rules of the run's scenario version. */
export function submissionsStructureIssues(json: unknown, isV1: boolean): FactoryEmulatorScenarioIssue[] {
  return isV1 ? check(validateSubmissionsV1, json) : check(validateSubmissionsV2, json);
}

export function hostedBatchStructureIssues(json: unknown): FactoryEmulatorScenarioIssue[] {
  return check(validateHostedBatch, json);
}
