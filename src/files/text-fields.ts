import factorySchema from "../../schema/factory.schema.json";
import scenarioSchema from "../../schema/scenario.v2.schema.json";
import { isObject } from "../common";

/** What a field takes. `either` is text or a number, and `json` is the user's own data, which has no such fields. */
export type Due = "text" | "either" | "json" | "other";

/**
 * By a field's name, or by `holder.name`, or by `holder.*` for the entries of a map. A list counts as its items. Names
 * are used, not paths, so that every spelling and layout which normalising accepts is covered.
 */
export type TextFields = ReadonlyMap<string, Due>;

function dueOf(schema: unknown): Due | undefined {
  if (!isObject(schema)) return undefined;
  const types = [schema.type].flat();
  if (!types.includes("string")) return dueOf(schema.items);
  return types.includes("number") || types.includes("integer") ? "either" : "text";
}

export function* declaredIn(schema: unknown): Generator<[string, Due]> {
  if (typeof schema !== "object" || schema === null) return;
  const properties = isObject(schema) && isObject(schema.properties) ? schema.properties : {};
  for (const [name, field] of Object.entries(properties)) {
    const own = dueOf(field);
    if (own) yield [name, own];
    if (isObject(field) && isObject(field.additionalProperties)) {
      yield [`${name}.*`, dueOf(field.additionalProperties) ?? "other"];
    }
  }
  for (const inner of Object.values(schema)) yield* declaredIn(inner);
}

function textFields(...names: string[]): TextFields {
  return new Map(names.map((name) => [name, "text"]));
}

export const FACTORY_TEXT: TextFields = new Map<string, Due>([
  ...declaredIn(factorySchema),
  // Legacy spellings, and claims by name alone.
  ...textFields("project", "factoryDir", "runtimeStopWords", "resources", "resourceUsage"),
  // The schema leaves open what is only echoed.
  ...textFields("description", "body", "promptFile", "promptTemplate", "command", "args", "env.*", "metadata.*"),
  ...textFields("provider", "backend", "runner", "operation", "workingDirectory", "worktree", "reasoningEffort"),
  ...textFields("factoryDirectory", "sourceDirectory", "workTypeName", "terminalState", "workName", "secretRef"),
  ...textFields("logical", "description.value"),
  ["args.*", "either"],
  ["outputSchema", "json"],
]);

/** For scenarios of both versions, and for Work in any form. */
export const SCENARIO_TEXT: TextFields = new Map<string, Due>([
  ...declaredIn(scenarioSchema),
  // Numbers, whose names are those of text elsewhere.
  ...["arrivals.at", "arrivals.from", "tokens.input", "tokens.output", "prices.*.input", "prices.*.output"].map(
    (name): [string, Due] => [name, "other"],
  ),
  ["payload", "json"],
  ["json", "json"],
  ["metadata", "json"],
]);
