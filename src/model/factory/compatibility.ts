import type { FactoryEmulatorCompatibilityIssue } from "./declarations";
import type { FactoryInput } from "./definition";
import { readFactory } from "./parse";

export interface FactoryEmulatorCompatibilityResult {
  readonly supported: boolean;
  readonly diagnostics: readonly FactoryEmulatorCompatibilityIssue[];
}

/** Whether a Factory can be emulated, and every reason if not. It never throws. */
export function inspectFactoryEmulatorCompatibility(factory: FactoryInput): FactoryEmulatorCompatibilityResult {
  const { issues } = readFactory(factory);
  return { supported: issues.length === 0, diagnostics: issues };
}
