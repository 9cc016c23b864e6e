import type { CalendarDefinition } from "../factory/calendars";
import type { Price, QuotaDefinition } from "../factory/quotas";
import { type RuleSetName, SCENARIO_V1 } from "../factory/rule-set";
import type {
  FactoryEmulatorInitialSubmission,
  FactoryEmulatorInitialSubmissions,
  FactoryEmulatorSubmissionBatch,
  HostedBatch,
  HostedRelation,
  HostedWorkItem,
  Submission,
} from "./submission";

export const FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION = SCENARIO_V1;
export const SCENARIO_V2 = "factory-emulator-scenario/v2";

export interface FactoryEmulatorRuleSelector {
  workstation?: string;
  worker?: string;
  input?: { workType?: string; state?: string; name?: string };
}

export interface FactoryEmulatorOutcome {
  result: "accepted" | "continued" | "rejected" | "failed";
  durationMs: number;
  output?: string;
  feedback?: string;
  error?: string;
  activityLabel?: string;
}

export interface FactoryEmulatorRule {
  id: string;
  selector: FactoryEmulatorRuleSelector;
  cursor: { scope: "lineage"; input: "rootWorkId" };
  outcomes: readonly FactoryEmulatorOutcome[];
  exhaustion: "repeat-last" | "fail";
}

/** Scenario v1, the upstream emulator's format. */
export interface FactoryEmulatorScenario {
  $schema?: string;
  schemaVersion: typeof FACTORY_EMULATOR_SCENARIO_SCHEMA_VERSION;
  id: string;
  factory: { name: string };
  seed: string;
  startAt: string;
  rules: readonly FactoryEmulatorRule[];
  unmatched: { behavior: "error" } | { behavior: "outcome"; outcome: FactoryEmulatorOutcome };
  initialSubmissions?: FactoryEmulatorInitialSubmissions;
}

/** Whole milliseconds, or text such as `250ms`, `1h30m` or `2d`. */
export type Span = number | string;

export type Draw =
  | Span
  | { uniform: { min: Span; max: Span } }
  | { exponential: { mean: Span } }
  | { lognormal: { median: Span; p95: Span } }
  | { samples: readonly Span[] };

export type Count = number | { min: number; max: number };

/** A hosted batch whose items may have a `count`, and whose names, tags and relation ends may hold `{lead}` and `{n}`. */
export interface BatchTemplate extends Partial<Omit<HostedBatch, "works">> {
  works: readonly (HostedWorkItem & { count?: Count })[];
  relations?: readonly HostedRelation[];
}

export interface ScenarioOutcome {
  result?: FactoryEmulatorOutcome["result"] | "pending";
  durationMs?: number;
  duration?: Draw;
  output?: string;
  feedback?: string;
  error?: string;
  activityLabel?: string;
  label?: string;
  spawn?: BatchTemplate;
  submit?: BatchTemplate;
  failure?: "retryable" | "throttle" | "terminal";
  cost?: number;
  /** Each a whole number, or a draw of them. */
  tokens?: { input?: Draw; output?: Draw };
}

export interface ScenarioChoice extends ScenarioOutcome {
  weight?: number;
  /** It is drawn only at this use of the rule, from 1, in place of the choices without one. */
  visit?: number;
}

/** One consumed input must meet every field. */
export interface InputSelector extends NonNullable<FactoryEmulatorRuleSelector["input"]> {
  workId?: string;
  traceId?: string;
  /** Authored tags that the Work must have, among any others. */
  tags?: Readonly<Record<string, string>>;
  /** `sha256:` and the payload's hash in hex. */
  payloadHash?: string;
}

export interface ScenarioSelector extends FactoryEmulatorRuleSelector {
  input?: InputSelector;
}

export interface ScenarioRule {
  id?: string;
  selector?: ScenarioSelector;
  cursor?: { scope?: "lineage" | "parent" | "rule"; input?: "rootWorkId" };
  exhaustion?: "repeat-last" | "fail";
  outcomes?: readonly ScenarioOutcome[];
  choices?: readonly ScenarioChoice[];
}

export type Arrival =
  | { at: Span; submit: Submission }
  | {
      every: Draw;
      work: Omit<FactoryEmulatorInitialSubmission, "name" | "parent"> & { name?: string };
      count?: number;
      from?: Span;
    };

/** An exact number, or bounds that include their ends. */
export type ExpectedCount = number | { min?: number; max?: number };

/** Scenario v2, a superset of v1 in which everything has a default. */
export interface ScenarioV2 {
  $schema?: string;
  schemaVersion?: typeof SCENARIO_V2;
  id?: string;
  factory?: { name: string };
  seed?: string | number;
  startAt?: string;
  /** A span, or `forever`. */
  until?: Span;
  /** Ends the run once the submitted Work, and what came of it, has finished, although schedules go on. */
  endWhen?: "backlog-done";
  args?: Readonly<Record<string, string | number | boolean>>;
  workerResources?: boolean;
  policy?: "hosted" | "oldest-first" | "shuffled-ties";
  /** `upstream` gives a scenario v2 the rules of a scenario v1. */
  ruleSet?: RuleSetName;
  /** Writes the events of each attempt, and a state change after each dispatch. */
  attempts?: boolean;
  capacities?: Readonly<Record<string, number>>;
  /** By a worker's exact `model`. */
  prices?: Readonly<Record<string, Price>>;
  quotas?: readonly QuotaDefinition[];
  calendars?: readonly CalendarDefinition[];
  parked?: readonly string[];
  expect?: {
    status?: "finished" | "stuck" | "horizon" | "limit";
    stranded?: ExpectedCount;
    places?: Readonly<Record<string, ExpectedCount>>;
    virtualElapsedMs?: { min?: Span; max?: Span };
    cost?: { min?: number; max?: number };
  };
  waive?: readonly { code: string; at: string; cause?: string; reason: string }[];
  rules?: readonly ScenarioRule[];
  unmatched?: { behavior: "error" } | { behavior: "outcome"; outcome: ScenarioOutcome };
  initialSubmissions?: Submission | readonly (HostedBatch | FactoryEmulatorSubmissionBatch)[];
  arrivals?: readonly Arrival[];
}

export type Scenario = FactoryEmulatorScenario | ScenarioV2;

/** A scenario of either version, read through the wider type. */
export type AnyScenario = Omit<ScenarioV2, "schemaVersion"> & { schemaVersion?: string };

export function resultOf({ result, failure }: ScenarioOutcome): NonNullable<ScenarioOutcome["result"]> {
  return result ?? (failure ? "failed" : "accepted");
}

/** A scenario that can take the fields of v2, and runs by the rules that it had. */
export function asV2(scenario: AnyScenario): ScenarioV2 {
  return {
    ...scenario,
    schemaVersion: SCENARIO_V2,
    ...(scenario.schemaVersion === SCENARIO_V1 && { ruleSet: "upstream" }),
  };
}
