import { sortKeys } from "../../common";
import type { Arguments } from "./arguments";

/**
 * The arguments that one submission gave its Work, by parameter name, over the run's. The sensitive ones are not in
 * it but beside it, so that no copy, event or checkpoint has them.
 */
export type OwnArguments = Readonly<Record<string, string>>;

const SECRETS = new WeakMap<OwnArguments, OwnArguments>();
const LOST = new WeakMap<OwnArguments, readonly string[]>();

export function ownArguments(given: ReadonlyMap<string, string>, isSecret: (name: string) => boolean): OwnArguments {
  const own = Object.freeze(sortKeys(Object.fromEntries([...given].filter(([name]) => !isSecret(name)))));
  SECRETS.set(own, Object.fromEntries([...given].filter(([name]) => isSecret(name))));
  return own;
}

export function secretsOf(own: OwnArguments): OwnArguments {
  return SECRETS.get(own) ?? {};
}

/** From a checkpoint, which has only the names of the sensitive ones. */
export function storedArguments(args: OwnArguments, lost: readonly string[]): OwnArguments {
  const own = Object.freeze({ ...args });
  LOST.set(own, lost);
  return own;
}

export function secretNamesOf(own: OwnArguments): readonly string[] {
  return LOST.get(own) ?? Object.keys(secretsOf(own)).sort();
}

export function argumentsOver(ofRun: Arguments, own: OwnArguments): Arguments {
  const secrets = secretsOf(own);
  return Object.assign(new Map([...ofRun, ...Object.entries(own), ...Object.entries(secrets)]), {
    secrets: new Set([...(ofRun.secrets ?? []), ...Object.keys(secrets)]),
  });
}
