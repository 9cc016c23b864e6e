import { type Path, parseDuration, parseSpan, quote, suggestion } from "../../common";
import {
  fillIn,
  parameterNamed,
  placeholdersIn,
  resolveArguments,
  schedulingArguments,
  takesSecret,
} from "../factory/arguments";
import type { Declarations } from "../factory/declarations";
import type { FactoryDefinition } from "../factory/definition";
import type { Places } from "../factory/places";
import { controllerIntervalMs } from "../factory/schedule";
import { isSensitive } from "../factory/secrets";
import { spanProblem } from "./draws";
import type { Report } from "./issues";
import type { AnyScenario, ExpectedCount } from "./scenario";

/** Arguments that act on scheduling, whether or not the signature declares them. */
export function argumentsRead(factory: FactoryDefinition): string[] {
  const ofWorkers = (factory.workers ?? []).flatMap(({ model, modelProvider, stopToken }) => [
    model,
    modelProvider,
    stopToken,
  ]);
  return [...ofWorkers.flatMap(placeholdersIn), ...schedulingArguments(factory)];
}

const A_SECRET = "The sensitive value";

function checkGivenArguments({ args = {} }: AnyScenario, factory: FactoryDefinition, report: Report): void {
  const parameters = factory.invocationSignature?.parameters ?? [];
  if (parameters.length === 0) return;
  const names = new Set([...parameters.map(({ name }) => name), ...argumentsRead(factory)]);
  for (const [key, value] of Object.entries(args)) {
    const parameter = parameterNamed(factory, key);
    const choices = parameter?.choices?.map(String) ?? [];
    if (!parameter && !names.has(key)) {
      report(
        "invalid_selector_reference",
        ["args", key],
        `The Factory takes no argument ${quote(key)}.${suggestion(key, names)}`,
      );
    } else if (choices.length > 0 && !choices.includes(String(value))) {
      report(
        "invalid_value",
        ["args", key],
        isSensitive(parameter)
          ? `${A_SECRET} is not among this argument's choices.`
          : `${quote(value)} is not among this argument's choices.${suggestion(value, choices)}`,
      );
    }
  }
}

function checkPlaceholders(
  scenario: AnyScenario,
  factory: FactoryDefinition,
  declared: Declarations,
  report: Report,
): void {
  const args = resolveArguments(factory, scenario.args);
  const check = (text: string | undefined, wanted: string, isValid: (filled: string) => boolean): void => {
    const [name] = placeholdersIn(text);
    const filled = name === undefined ? undefined : fillIn(text, args);
    if (name === undefined || filled === undefined || isValid(filled)) return;
    const key = Object.keys(scenario.args ?? {}).find((given) => parameterNamed(factory, given)?.name === name) ?? name;
    report("invalid_value", ["args", key], `${takesSecret(text, args) ? A_SECRET : quote(filled)} is not ${wanted}.`);
  };
  const checkDuration = (text: string | undefined): void =>
    check(text, "a duration, such as 90s", (filled) => parseDuration(filled) !== undefined);
  for (const { timeout } of factory.workers ?? []) checkDuration(timeout);
  for (const { name, worker, cron, limits } of factory.workstations ?? []) {
    checkDuration(limits?.maxExecutionTime);
    check(worker, "a declared worker", (filled) => declared.workers.has(filled));
    check(cron?.every, "an interval from 1s to 168h", (filled) => controllerIntervalMs(filled) !== undefined);
    for (const needed of scenario.until === undefined && !scenario.endWhen ? [] : placeholdersIn(cron?.every)) {
      if (args.get(needed) || !parameterNamed(factory, needed)?.required) continue;
      report(
        "missing_required_field",
        ["args", needed],
        `The schedule of ${quote(name)} needs the argument ${quote(needed)}.`,
      );
    }
  }
}

function checkBounds(count: ExpectedCount | undefined, path: Path, report: Report): void {
  const { min = -Infinity, max = Infinity } = typeof count === "object" ? count : {};
  if (min > max) report("invalid_value", [...path, "max"], "max must not be less than min.");
}

function checkExpectedTime({ expect }: AnyScenario, report: Report): void {
  const path = ["expect", "virtualElapsedMs"];
  const [min, max] = (["min", "max"] as const).map((bound) => {
    const span = expect?.virtualElapsedMs?.[bound];
    const problem = span === undefined ? undefined : spanProblem(span);
    if (problem) report("invalid_value", [...path, bound], problem);
    return span === undefined ? undefined : parseSpan(span);
  });
  checkBounds({ min, max }, path, report);
}

/** Checks what v2 adds at the root, arrivals aside. */
export function checkSettings(
  scenario: AnyScenario,
  factory: FactoryDefinition,
  declared: Declarations,
  places: Places,
  report: Report,
): void {
  const { until, capacities = {}, parked = [], expect } = scenario;
  const untilProblem = until === undefined || until === "forever" ? undefined : spanProblem(until);
  if (untilProblem) report("invalid_value", ["until"], `${untilProblem} Or write forever.`);
  for (const name of Object.keys(capacities)) {
    if (declared.pools.has(name)) continue;
    const message = `The Factory has no pool ${quote(name)}.${suggestion(name, declared.pools.keys())}`;
    report("invalid_selector_reference", ["capacities", name], message);
  }
  const placeIds = new Set(places.places.map(({ id }) => id));
  const checkPlace = (id: string, path: Path): void => {
    if (placeIds.has(id)) return;
    report(
      "invalid_selector_reference",
      path,
      `The Factory has no place ${quote(id)} (type:state).${suggestion(id, placeIds)}`,
    );
  };
  for (const [index, id] of parked.entries()) checkPlace(id, ["parked", index]);
  for (const id of Object.keys(expect?.places ?? {})) checkPlace(id, ["expect", "places", id]);
  checkBounds(expect?.stranded, ["expect", "stranded"], report);
  for (const [id, count] of Object.entries(expect?.places ?? {})) checkBounds(count, ["expect", "places", id], report);
  checkBounds(expect?.cost, ["expect", "cost"], report);
  checkExpectedTime(scenario, report);
  if ("extends" in scenario) {
    report("invalid_value", ["extends"], "Only a scenario file can extend another. Read it with loadScenario.");
  }
  checkGivenArguments(scenario, factory, report);
  checkPlaceholders(scenario, factory, declared, report);
}
