import type { FactoryDefinition, FactoryParameter } from "./definition";

/** Invocation arguments by their parameter's name. */
export type Arguments = ReadonlyMap<string, string>;
export type GivenArguments = Readonly<Record<string, string | number | boolean>>;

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
  return args;
}

export function positiveInteger(args: Arguments, name: string | undefined): number | undefined {
  const text = name === undefined ? undefined : args.get(name)?.trim();
  return text !== undefined && /^\+?0*[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined;
}
