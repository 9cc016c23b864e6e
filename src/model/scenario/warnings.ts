import { at, type Issue, quote, suggestion } from "../../common";
import type { FactoryDefinition } from "../factory/definition";
import { compileNet, type Net, type Station } from "../factory/net";
import { checkTemplate } from "./check-later-batches";
import { argumentsRead } from "./check-settings";
import { type AnyScenario, resultOf } from "./scenario";
import { appliesAt, compileScript, type Rule, type Script } from "./script";

function whyUnused(station: Station | undefined): string {
  if (!station) return "no workstation with a worker or an approver matches its selector";
  if (station.kind === "logical") return `${quote(station.name)} is a logical move, which takes no outcome`;
  const inputs = station.inputs.map(({ id }) => id).join(" and ") || "no Work";
  return `${quote(station.name)} takes ${inputs}`;
}

/** Outcomes that are not written as failures, and yet will fail their dispatch. */
function doomedOutcomes(rule: Rule, stations: readonly Station[], net: Net, script: Script): Issue[] {
  const warnings: Issue[] = [];
  for (const [index, { authored, path }] of rule.outcomes.entries()) {
    const { spawn, label } = authored;
    const result = resultOf(authored);
    if (spawn && result !== "accepted" && result !== "pending") {
      const message = "Only an accepted dispatch emits Work, so this has no effect. A submit is sent on any result.";
      warnings.push({ code: "unused_spawn", path: [...path, "spawn"], message });
    } else if (spawn) {
      checkTemplate(spawn, net, (_, inner, message) => {
        warnings.push({
          code: "invalid_spawn",
          path: [...path, "spawn", ...inner],
          message: `${message} As it is, this batch fails its dispatch.`,
        });
      });
    }
    if (label === undefined || result !== "accepted") continue;
    const refuser = stations.find((station) => script.verdict(station, rule, index).result === "failed");
    if (!refuser) continue;
    const hint = suggestion(label, refuser.routes.labels.keys());
    const message = `${quote(refuser.name)} has no route for ${quote(label)}, so this fails its dispatch.${hint}`;
    warnings.push({ code: "unknown_label", path: [...path, "label"], message });
  }
  return warnings;
}

function ruleWarnings(scenario: AnyScenario, factory: FactoryDefinition): Issue[] {
  const net = compileNet(factory, scenario);
  const script = compileScript(scenario, net);
  const named = new Map<string | undefined, Station>(net.stations.map((station) => [station.name, station]));
  const users = script.rules.map((): Station[] => []);
  for (const station of net.stations) {
    for (const { rule } of at(script.stationRules, station.index)) at(users, rule.index).push(station);
  }
  return script.rules.flatMap((rule) => {
    const station = named.get(rule.selector.workstation);
    const candidates = station ? [station] : net.stations;
    if (rule.id === undefined || candidates.some((candidate) => appliesAt(candidate, rule))) {
      return doomedOutcomes(rule, at(users, rule.index), net, script);
    }
    const message = `This rule never applies: ${whyUnused(station)}.`;
    return [{ code: "unused_rule", path: ["rules", rule.index, "selector"], message }];
  });
}

/** A Factory that declares parameters refuses other arguments. One that declares none can only be doubted. */
function unreadArguments({ args = {} }: AnyScenario, factory: FactoryDefinition): Issue[] {
  const read = factory.invocationSignature?.parameters?.length ? Object.keys(args) : argumentsRead(factory);
  return Object.keys(args)
    .filter((key) => !read.includes(key))
    .map((key) => {
      const message = `Nothing that the emulator reads uses the argument ${quote(key)}.${suggestion(key, new Set(read))}`;
      return { code: "unused_argument", path: ["args", key], message };
    });
}

/** What is valid in a checked scenario, but is unlikely to do what its author meant. */
export function scenarioWarnings(scenario: AnyScenario, factory: FactoryDefinition): Issue[] {
  const hasOutcomes = scenario.rules?.length || scenario.unmatched;
  return [...unreadArguments(scenario, factory), ...(hasOutcomes ? ruleWarnings(scenario, factory) : [])];
}
