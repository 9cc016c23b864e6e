import { isObject, readJson } from "../../common";
import { isHostedBatch } from "./batch";
import type { FactoryEmulatorScenarioIssue } from "./issues";
import { type AnyScenario, SCENARIO_V2 } from "./scenario";
import { normaliseBatch } from "./spelling";
import { hostedBatchStructureIssues, submissionsStructureIssues } from "./structure";
import type { HostedBatch, Submission } from "./submission";

export type SubmissionReading<Form> =
  | { readonly submission: Form; readonly issues?: undefined }
  | { readonly submission?: undefined; readonly issues: FactoryEmulatorScenarioIssue[] };

function reading<Form>(json: unknown, issues: FactoryEmulatorScenarioIssue[]): SubmissionReading<Form> {
  return issues.length > 0 ? { issues } : { submission: json as Form };
}

/** A batch that a worker emits or submits: detached, canonical and well shaped. */
export function readHostedBatch(input: unknown): SubmissionReading<HostedBatch> {
  const { json, issue } = readJson(isObject(input) ? normaliseBatch(input) : input);
  if (issue) return { issues: [{ category: "structure", ...issue }] };
  return reading(json, hostedBatchStructureIssues(json));
}

/** A lone Submission is a list of one. */
export function asBatchOrList(input: unknown): unknown {
  return isObject(input) && !("works" in input) && !isHostedBatch(input) ? [input] : input;
}

/** What a host submits, in any form: detached, canonical and well shaped. */
export function readSubmission(input: unknown, { schemaVersion }: AnyScenario): SubmissionReading<Submission> {
  if (isObject(input) && (isHostedBatch(input) || "request_id" in input)) return readHostedBatch(input);
  const { json, issue } = readJson(asBatchOrList(input));
  if (issue) return { issues: [{ category: "structure", ...issue }] };
  return reading(json, submissionsStructureIssues(json, schemaVersion !== SCENARIO_V2));
}
