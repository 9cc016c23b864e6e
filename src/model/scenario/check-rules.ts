import { at, type Path, quote, repeatedIndexes, suggestion } from "../../common";
import { isPlaceholder } from "../factory/arguments";
import type { Declarations } from "../factory/declarations";
import { type FactoryDefinition, stationKind } from "../factory/definition";
import { countDrawProblems, drawProblems } from "./draws";
import { type Report, reportUnder } from "./issues";
import {
  type AnyScenario,
  resultOf,
  SCENARIO_V2,
  type ScenarioOutcome,
  type ScenarioRule,
  type ScenarioSelector,
} from "./scenario";

/** Every outcome of a scenario, with its path. */
export function outcomesOf({ rules = [], unmatched }: AnyScenario): [Path, ScenarioOutcome][] {
  const listed = rules.flatMap((rule, index) => outcomesOfRule(rule, index));
  return unmatched?.behavior === "outcome" ? [...listed, [["unmatched", "outcome"], unmatched.outcome]] : listed;
}

function outcomesOfRule(rule: ScenarioRule, ruleIndex: number): [Path, ScenarioOutcome][] {
  return (["outcomes", "choices"] as const).flatMap((list) =>
    (rule[list] ?? []).map((outcome, index): [Path, ScenarioOutcome] => [["rules", ruleIndex, list, index], outcome]),
  );
}

export function checkRuleIds({ rules = [] }: AnyScenario, report: Report): void {
  const ids = rules.map(({ id }) => id);
  for (const index of repeatedIndexes(ids)) {
    report("duplicate_identity", ["rules", index, "id"], `The id ${quote(ids[index])} is used by more than one rule.`);
  }
}

function checkOutcome(outcome: ScenarioOutcome, isV2: boolean, report: Report): void {
  const { duration, durationMs, error, failure } = outcome;
  const refuse = (path: Path, message: string): void => report("invalid_outcome", path, message);
  const isFailed = resultOf(outcome) === "failed";
  if (error !== undefined && !isFailed) refuse(["error"], 'Only an outcome whose result is "failed" takes an error.');
  if (error === undefined && isFailed && !isV2) refuse(["error"], "A failed outcome needs an error.");
  if (failure !== undefined && !isFailed) refuse(["failure"], 'A failure class needs the result "failed", or none.');
  if (duration !== undefined && durationMs !== undefined)
    refuse(["duration"], "Give duration or durationMs, not both.");
  for (const [path, message] of drawProblems(duration ?? 0)) refuse(["duration", ...path], message);
  for (const [kind, draw] of Object.entries(outcome.tokens ?? {})) {
    for (const [path, message] of countDrawProblems(draw)) refuse(["tokens", kind, ...path], message);
  }
  for (const key of ["spawn", "submit"] as const) {
    for (const [index, { count }] of (outcome[key]?.works ?? []).entries()) {
      if (typeof count === "object" && count.min > count.max) {
        refuse([key, "works", index, "count", "max"], "max must not be less than min.");
      }
    }
  }
}

/** The keys of this selector and of every selector that matches at least as much. Its own comes first. */
export function widerSelectors({ workstation, worker, input = {} }: ScenarioSelector = {}): string[] {
  const { workType, state, name, workId, traceId, tags, payloadHash } = input;
  let keys = [""];
  for (const field of [workstation, worker, workType, state, name, workId, traceId, tags, payloadHash]) {
    const parts = field === undefined ? ["*"] : [JSON.stringify(field), "*"];
    keys = keys.flatMap((key) => parts.map((part) => key + part));
  }
  return keys;
}

export function checkRules(scenario: AnyScenario, report: Report): void {
  const isV2 = scenario.schemaVersion === SCENARIO_V2;
  const earlier = new Map<string, number>();
  for (const [index, rule] of (scenario.rules ?? []).entries()) {
    const keys = widerSelectors(rule.selector);
    const shadow = keys.map((key) => earlier.get(key)).find((found) => found !== undefined);
    if (shadow === undefined) earlier.set(at(keys, 0), index);
    else {
      const message = `This rule can never apply: rules[${shadow}] comes first and matches all that it does. Put the narrower rule first.`;
      report("fully_shadowed_rule", ["rules", index, "selector"], message);
    }
    if (rule.outcomes && rule.choices)
      report("invalid_outcome", ["rules", index, "choices"], "Give outcomes or choices, not both.");
    if (!rule.outcomes && !rule.choices)
      report("missing_required_field", ["rules", index, "outcomes"], "A rule needs outcomes or choices.");
    for (const visit of new Set(rule.choices && [undefined, ...rule.choices.map(({ visit }) => visit)])) {
      if (rule.choices?.some((choice) => choice.visit === visit && choice.weight !== 0)) continue;
      const isMixed = rule.choices?.some((choice) => choice.visit !== undefined);
      const among = isMixed ? `, among the choices ${visit ? `of visit ${visit}` : "without a visit"}` : "";
      report("invalid_outcome", ["rules", index, "choices"], `At least one weight must be above 0${among}.`);
    }
    for (const [path, outcome] of outcomesOfRule(rule, index)) checkOutcome(outcome, isV2, reportUnder(path, report));
  }
  if (scenario.unmatched?.behavior === "outcome") {
    checkOutcome(scenario.unmatched.outcome, isV2, reportUnder(["unmatched", "outcome"], report));
  }
}

function checkSelector(rule: ScenarioRule, factory: FactoryDefinition, declared: Declarations, report: Report): void {
  const { workstation, worker, input: { workType, state } = {} } = rule.selector ?? {};
  const refuse = (path: Path, message: string): void =>
    report("invalid_selector_reference", ["selector", ...path], message);
  const undeclared = (what: string, name: string, names: Iterable<string>): string =>
    `The ${what} ${quote(name)} is not declared.${suggestion(name, names)}`;
  const station =
    workstation === undefined ? undefined : factory.workstations?.[declared.stationIndexes.get(workstation) ?? -1];
  if (workstation !== undefined && !station)
    refuse(["workstation"], undeclared("workstation", workstation, declared.stationIndexes.keys()));
  if (worker !== undefined && !declared.workers.has(worker))
    refuse(["worker"], undeclared("worker", worker, declared.workers.keys()));
  if (
    worker !== undefined &&
    workstation !== undefined &&
    station?.worker !== worker &&
    !isPlaceholder(station?.worker)
  ) {
    refuse(["worker"], `The workstation ${quote(workstation)} is not run by ${quote(worker)}.`);
  }
  const states = workType === undefined ? undefined : declared.states.get(workType);
  if (workType !== undefined && !states)
    refuse(["input", "workType"], undeclared("work type", workType, declared.states.keys()));
  if (state !== undefined && !states?.has(state)) {
    const message =
      workType === undefined
        ? "A state needs a workType beside it."
        : `The work type ${quote(workType)} has no state ${quote(state)}.`;
    refuse(["input", "state"], message + suggestion(state, states ?? []));
  }
  const candidates = station ? [station] : (factory.workstations ?? []);
  for (const [path, { result }] of outcomesOfRule(rule, 0)) {
    if (result !== "pending" || candidates.some((candidate) => stationKind(candidate) === "approval")) continue;
    report("invalid_outcome", [...path.slice(2), "result"], 'Only a HUMAN_APPROVAL workstation can be "pending".');
  }
}

export function checkSelectors(
  { rules = [] }: AnyScenario,
  factory: FactoryDefinition,
  declared: Declarations,
  report: Report,
): void {
  for (const [index, rule] of rules.entries())
    checkSelector(rule, factory, declared, reportUnder(["rules", index], report));
}
