import { isObject } from "../../common";
import { fillIn, resolveArguments, takesSecret } from "./arguments";
import type { FactoryDefinition } from "./definition";
import type { NetOptions } from "./net";
import { mapFields, sensitiveKeys, withoutKeys } from "./secrets";

/** Prices and quotas name a model that a sensitive argument fills in as its worker does, such as `${model}`. */
export function withoutSecretModels<Scenario extends NetOptions>(
  scenario: Scenario,
  factory: FactoryDefinition,
): Scenario {
  const { prices, quotas } = scenario;
  if (!(prices || quotas) || sensitiveKeys(factory).size === 0) return scenario;
  const args = resolveArguments(factory, scenario.args);
  const texts = (factory.workers ?? []).flatMap(({ model }) => model ?? []);
  function namesOf(model: string): string[] {
    const naming = texts.filter((text) => fillIn(text, args) === model);
    // A worker that has this model openly needs the name as it is.
    return naming.length > 0 && naming.every((text) => takesSecret(text, args)) ? naming : [model];
  }
  const rows = Object.entries(prices ?? {}).flatMap(([model, price]) => namesOf(model).map((name) => [name, price]));
  return {
    ...scenario,
    ...(prices && { prices: Object.fromEntries(rows) }),
    ...(quotas && { quotas: quotas.map((one) => (one.model ? { ...one, model: namesOf(one.model)[0] } : one)) }),
  };
}

/** Without its sensitive arguments, so that it stays valid. If the Factory is not known, any argument may be one. */
export function redactScenario<Scenario>(given: Scenario, factory: unknown): Scenario {
  if (!isObject(given)) return given;
  const scenario = isObject(factory) ? withoutSecretModels(given, factory as unknown as FactoryDefinition) : given;
  if (!isObject(scenario.args)) return scenario;
  const kept = isObject(factory) ? withoutKeys(scenario.args, sensitiveKeys(factory)) : {};
  const count = Object.keys(kept).length;
  if (count === Object.keys(scenario.args).length) return scenario;
  return mapFields(scenario, (value, key) => (key !== "args" ? value : count > 0 ? kept : undefined)) as Scenario;
}
