import { describeIssues, type Issue, type Path } from "../../common";

export type FactoryEmulatorScenarioCompatibilityIssueCode = "unsupported_field";

export type FactoryEmulatorScenarioIssueCode =
  | FactoryEmulatorScenarioCompatibilityIssueCode
  | "missing_required_field"
  | "invalid_type"
  | "unsupported_schema_version"
  | "invalid_start_at"
  | "unstable_identity"
  | "invalid_cursor"
  | "invalid_exhaustion"
  | "invalid_unmatched"
  | "invalid_outcome"
  | "invalid_value"
  | "invalid_factory_identity"
  | "duplicate_identity"
  | "fully_shadowed_rule"
  | "invalid_selector_reference"
  | "invalid_initial_submission_relationship";

export interface FactoryEmulatorScenarioIssue extends Issue<FactoryEmulatorScenarioIssueCode> {
  readonly category: "structure" | "semantic";
}

export type Report = (code: FactoryEmulatorScenarioIssueCode, path: Path, message: string) => void;

const MOST_COLLECTED = 10_000;

/** A `Report` that adds semantic issues to a list. */
export function reportInto(issues: FactoryEmulatorScenarioIssue[]): Report {
  return (code, path, message) => {
    if (issues.length < MOST_COLLECTED) issues.push({ category: "semantic", code, path, message });
  };
}

export function reportUnder(prefix: Path, report: Report): Report {
  return (code, path, message) => report(code, [...prefix, ...path], message);
}

export function isFactoryEmulatorScenarioCompatibilityIssueCode(
  code: string,
): code is FactoryEmulatorScenarioCompatibilityIssueCode {
  return code === "unsupported_field";
}

export class FactoryEmulatorScenarioValidationError extends Error {
  override readonly name = "FactoryEmulatorScenarioValidationError";

  constructor(
    readonly issues: readonly FactoryEmulatorScenarioIssue[],
    readonly diagnostics: readonly FactoryEmulatorScenarioIssue[] = [],
  ) {
    super(describeIssues("The scenario is not valid:", issues));
  }
}
