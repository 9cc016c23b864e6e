import { deepFreeze, type Issue, type Path, underPath } from "../../common";
import {
  type BatchPlan,
  type FactoryEmulatorScenarioIssue,
  planBatch,
  reportInto,
  type Submission,
  type SubmissionReading,
} from "../../model";
import type { World } from "../world";
import { admitRequest, isKnownRequest } from "./admit";

/** Later ones keep their first issue alone, so that a run of refusals stays small. */
const REFUSALS_KEPT_IN_FULL = 100;
const MOST_ISSUES_KEPT = 20;

/** Distinct roots for the origins of Work, so that no two kinds of request share their luck. */
export const ORIGINS = { initial: 1, host: 2, arrival: 3, firing: 4, timer: 5, spawn: 6, submit: 7 } as const;

/** With neither a plan nor issues, the request is known and there is nothing to do. */
export interface CheckedRequest {
  readonly plan?: BatchPlan;
  readonly issues?: readonly FactoryEmulatorScenarioIssue[];
}

/** Checks a request against the board, and changes nothing. */
export function checkRequest(
  world: World,
  { submission, issues: malformed }: SubmissionReading<Submission>,
): CheckedRequest {
  if (!submission) return { issues: malformed };
  if ("requestId" in submission && isKnownRequest(world, submission.requestId)) return {};
  const issues: FactoryEmulatorScenarioIssue[] = [];
  const plan = planBatch(submission, world.model.net, world.directory, reportInto(issues));
  return issues.length > 0 ? { issues } : { plan };
}

function keepRefusal({ rows, counters }: World, issues: readonly Issue[]): void {
  const { refusals } = rows.facts;
  const kept = issues.slice(0, refusals.size < REFUSALS_KEPT_IN_FULL ? MOST_ISSUES_KEPT : 1);
  refusals.set(`${refusals.size}`, deepFreeze({ atMs: counters.nowMs, issues: kept }));
}

/** Admits a request of the scenario's own. Nobody is there to take a refusal, so it is kept for the snapshot. */
export function submitScripted(
  world: World,
  reading: SubmissionReading<Submission>,
  origin: number,
  path: Path,
  isScheduled = false,
): number {
  const { plan, issues } = checkRequest(world, reading);
  if (issues) keepRefusal(world, underPath(path, issues));
  return plan ? admitRequest(world, plan, { origin, isScheduled }).length : 0;
}
