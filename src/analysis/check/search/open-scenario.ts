import {
  type AnyScenario,
  SCENARIO_V2,
  type ScenarioOutcome,
  type ScenarioRule,
  type ScenarioV2,
} from "../../../model";

const LEFT_OUT = ["seed", "policy", "quotas", "calendars", "endWhen"];

function decided<Outcome extends ScenarioOutcome>(outcome: Outcome): Outcome {
  return outcome.result === "pending" ? { ...outcome, result: "accepted" } : outcome;
}

function isPending({ outcomes = [], choices = [] }: ScenarioRule): boolean {
  return [...outcomes, ...choices].some(({ result }) => result === "pending");
}

function endless({ exhaustion, ...rule }: ScenarioRule): ScenarioRule {
  return {
    ...rule,
    ...(rule.outcomes && { outcomes: rule.outcomes.map(decided) }),
    ...(rule.choices && { choices: rule.choices.map(decided) }),
  };
}

/**
 * A scenario in which every dispatch gets an outcome. Work that waits for a rule or for an approver waits on the
 * scenario, which is no fault of the Factory. What only judges a run is left out too, and so is what only delays
 * Work or picks one order of many: the search tries every timing.
 */
export function openScenario({ $schema, expect, waive, unmatched, rules, ...settings }: AnyScenario): ScenarioV2 {
  const rest = Object.fromEntries(Object.entries(settings).filter(([key]) => !LEFT_OUT.includes(key)));
  // A pending rule that names no station applies to approvals alone, and once decided it would apply to all.
  const kept = rules?.filter((rule) => !isPending(rule) || rule.selector?.workstation !== undefined);
  const hasFallback = unmatched?.behavior === "outcome" && unmatched.outcome.result !== "pending";
  return {
    ...rest,
    schemaVersion: SCENARIO_V2,
    ...(kept && { rules: kept.map(endless) }),
    ...(hasFallback && { unmatched }),
  };
}
