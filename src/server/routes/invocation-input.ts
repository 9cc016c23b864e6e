import { isObject, type JsonObject, quote } from "../../common";
import {
  argumentsRead,
  checkScenario,
  type FactoryDefinition,
  type FactoryParameter,
  isSecret,
  parameterNamed,
  resolveArguments,
  SCENARIO_V2,
} from "../../model";
import { HttpError, Refusal } from "../http-error";
import type { Inputs } from "../inputs";
import { need } from "../request";

const MOST_VALUES = 200;

/** The fields of a parameter that only an invocation reads. */
type Parameter = FactoryParameter & { bindings?: unknown };

interface InvocationInput {
  /** The Work's `payload` or `content`. */
  readonly fields: JsonObject;
  readonly args: Readonly<Record<string, string>>;
}

/** The one that takes the text of a command line or of standard input. */
function mainParameter({ invocationSignature }: FactoryDefinition): Parameter | undefined {
  const takesText = (binding: unknown): boolean =>
    isObject(binding) && (binding.kind === "STDIN" || (binding.kind === "POSITIONAL" && binding.position === 1));
  return invocationSignature?.parameters?.find(
    ({ bindings }: Parameter) => Array.isArray(bindings) && bindings.some(takesText),
  );
}

/** By parameter name. The scenario's own check judges each, a repeated one value by value. */
function readArguments(args: JsonObject, factory: FactoryDefinition): Map<string, string> {
  need(Object.values(args).flat().length <= MOST_VALUES, "args", `at most ${MOST_VALUES} values`);
  const acting = argumentsRead(factory);
  const given = new Map<string, string>();
  for (const [key, value] of Object.entries(args)) {
    const values = Array.isArray(value) ? value : [value];
    for (const item of new Set(values)) {
      const { issues } = checkScenario({ schemaVersion: SCENARIO_V2, args: { [key]: item } }, factory);
      const own = issues.filter(({ path }) => path[1] === key);
      if (own.length > 0) throw new Refusal(own);
    }
    if (values.length === 0) continue;
    const name = parameterNamed(factory, key)?.name ?? key;
    const text = values.join(" ");
    need((given.get(name) ?? text) === text, `args: ${quote(name)}`, "given under one name");
    need(values.length === 1 || !acting.includes(name), `args: ${quote(name)}`, "one value, as it acts on the run");
    given.set(name, text);
  }
  return given;
}

export function readInvocationInput({ args, sourceKind, content }: JsonObject, inputs: Inputs): InvocationInput {
  // With its secrets, since a sensitive parameter's default and choices count.
  const { factory } = inputs;
  const hasText = content !== undefined;
  if (!hasText && args === undefined) throw new HttpError(400, 'Give args, or sourceKind "text" and content.');
  need(args === undefined || isObject(args), "args", "an object");
  need(sourceKind === undefined || sourceKind === "text", "sourceKind", '"text"');
  need(
    !hasText || ((typeof content === "string" || Array.isArray(content)) && content.length > 0),
    "content",
    "text, or a list of parts",
  );

  const given = readArguments(args ?? {}, factory);
  const ofTheRun = resolveArguments(factory, "args" in inputs.scenario ? inputs.scenario.args : undefined);
  const main = mainParameter(factory);
  for (const { name, required } of factory.invocationSignature?.parameters ?? []) {
    const isGiven = given.has(name) || ofTheRun.has(name) || (hasText && name === main?.name);
    if (required && !isGiven) throw new HttpError(400, `args: The argument ${quote(name)} is required.`);
  }
  const own = Object.fromEntries(given);

  // Text stands for the main parameter's value.
  if (isSecret(main?.name, ofTheRun)) return { fields: {}, args: own };
  if (Array.isArray(content)) return { fields: { content }, args: own };
  return { fields: { payload: content ?? (main && given.get(main.name)) }, args: own };
}
