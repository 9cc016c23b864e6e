import { quote } from "../../common";
import type { FactoryDefinition, FactoryParameter } from "./definition";
import { sensitiveKeys } from "./secrets";

/** Invocation arguments by their parameter's name. The values of `secrets` may act, but must get into no text. */
export type Arguments = ReadonlyMap<string, string> & { readonly secrets?: ReadonlySet<string> };
export type GivenArguments = Readonly<Record<string, string | number | boolean>>;

/** What a timer reads besides its interval. */
const CONTROLLER_ARGUMENTS = ["triggerAtStart", "maxConsecutiveFailures"];
const PLACEHOLDER = /\$\{([A-Za-z0-9_.-]+)\}/g;

export function placeholdersIn(text: string | undefined): string[] {
  return text?.includes("${") ? [...text.matchAll(PLACEHOLDER)].map(([, name = ""]) => name) : [];
}

export function isPlaceholder(text: string | undefined): boolean {
  return placeholdersIn(text).length > 0;
}

/** `text` with its placeholders filled in; undefined if that leaves nothing. */
export function fillIn(text: string | undefined, args: Arguments): string | undefined {
  return text?.replace(PLACEHOLDER, (_, name: string) => args.get(name) ?? "") || undefined;
}

export function isSecret(name: string | undefined, args: Arguments): boolean {
  return name !== undefined && args.secrets?.has(name) === true;
}

export function takesSecret(text: string | undefined, args: Arguments): boolean {
  return placeholdersIn(text).some((name) => isSecret(name, args));
}

export function parameterNamed(factory: FactoryDefinition, key: string): FactoryParameter | undefined {
  const parameters = factory.invocationSignature?.parameters ?? [];
  return (
    parameters.find(({ name }) => name === key) ??
    parameters.find(({ externalName, aliases }) => externalName === key || aliases?.includes(key))
  );
}

/** The given arguments over the signature's defaults. */
export function resolveArguments(factory: FactoryDefinition, given: GivenArguments = {}): Arguments {
  const args = new Map<string, string>();
  for (const { name, defaultValue, defaultValues } of factory.invocationSignature?.parameters ?? []) {
    const value = defaultValue ?? defaultValues?.[0];
    if (value !== undefined) args.set(name, String(value));
  }
  for (const [key, value] of Object.entries(given)) args.set(parameterNamed(factory, key)?.name ?? key, String(value));
  return Object.assign(args, { secrets: sensitiveKeys(factory) });
}

/** Arguments that decide what happens when. A model's name does so only under a throttle guard. */
export function schedulingArguments({ workers = [], workstations = [], guards = [] }: FactoryDefinition): string[] {
  return [
    ...workers.flatMap(({ model, modelProvider, timeout }) =>
      (guards.length > 0 ? [model, modelProvider, timeout] : [timeout]).flatMap(placeholdersIn),
    ),
    ...workstations.flatMap(({ worker, cron, limits, guards = [] }) => [
      ...[worker, cron?.every, limits?.maxExecutionTime].flatMap(placeholdersIn),
      ...(isPlaceholder(cron?.every) ? CONTROLLER_ARGUMENTS : []),
      ...guards.flatMap(({ maxVisitsArgument }) => maxVisitsArgument ?? []),
      ...(limits?.maxGeneratedWorkItemsArgument ? [limits.maxGeneratedWorkItemsArgument] : []),
    ]),
  ];
}

/** The sensitive ones among them. Nothing that a run gives out holds these, so it cannot be run again from that. */
export function actingSecrets(factory: FactoryDefinition): string[] {
  const secrets = sensitiveKeys(factory);
  return secrets.size > 0 ? [...new Set(schedulingArguments(factory))].filter((name) => secrets.has(name)) : [];
}

export function lackOfSecrets(names: readonly string[]): string {
  return `Sensitive arguments act on this run, and are not written down. Give them with --arg: ${names.map((name) => quote(name)).join(", ")}.`;
}

export function positiveInteger(args: Arguments, name: string | undefined): number | undefined {
  const text = name === undefined ? undefined : args.get(name)?.trim();
  return text !== undefined && /^\+?0*[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined;
}
