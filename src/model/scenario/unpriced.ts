import { at, quote } from "../../common";
import type { FactoryDefinition } from "../factory/definition";
import { compileNet, type Net, type Station } from "../factory/net";
import type { FactoryEmulatorScenarioIssue } from "./issues";
import type { AnyScenario } from "./scenario";
import { compileScript, type Outcome, type Script } from "./script";

/** Whether it may use tokens for which the scenario has neither a cost nor a price. */
export function isUnpriced({ price, index }: Station, { script }: { readonly script: Script }): boolean {
  const lacksCost = ({ authored }: Outcome): boolean => authored.tokens !== undefined && authored.cost === undefined;
  return !price && at(script.stationRules, index).some(({ rule }) => rule.outcomes.some(lacksCost));
}

/** A quota of cost would let unpriced tokens through for nothing. */
export function unpricedQuotas(compiled: {
  net: Pick<Net, "stations">;
  script: Script;
  scenario: AnyScenario;
}): FactoryEmulatorScenarioIssue[] {
  return (compiled.scenario.quotas ?? []).flatMap(({ worker, model, cost }, index) => {
    const isUnderIt = ({ quotas }: Station): boolean =>
      quotas.some((one) => one.worker === worker && one.model === model);
    const station =
      cost !== undefined && compiled.net.stations.find((one) => isUnderIt(one) && isUnpriced(one, compiled));
    if (!station) return [];
    const mend = station.modelText
      ? `Give \`prices\` a row for ${quote(station.modelText)}`
      : "Give its worker a `model` that is in `prices`";
    const message = `The tokens of ${quote(station.name)} have no price, so their cost cannot be counted. ${mend}, or limit \`tokens\`.`;
    return [{ category: "semantic", code: "invalid_value", path: ["quotas", index, "cost"], message }];
  });
}

/** The same, of a checked scenario that is not compiled yet. */
export function checkQuotaPrices(scenario: AnyScenario, factory: FactoryDefinition): FactoryEmulatorScenarioIssue[] {
  if (!scenario.quotas?.length) return [];
  const net = compileNet(factory, scenario);
  return unpricedQuotas({ net, script: compileScript(scenario, net), scenario });
}
