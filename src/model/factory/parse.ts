import { validateFactory as validateShape } from "../../../schema/generated/factory.js";
import {
  FactoryEmulatorConfigurationError,
  type Issue,
  isObject,
  readJson,
  sortKeys,
  underPath,
  violationsOf,
} from "../../common";
import type { FactoryEmulatorCompatibilityIssue } from "./declarations";
import type { FactoryDefinition } from "./definition";
import { normaliseFactory } from "./normalise";
import { validateFactory } from "./validate";
import { suspectRules, unknownKeys } from "./warnings";

interface FactoryReading {
  /** Canonical, with sorted keys. Present whenever its shape is right, even if it has issues. */
  readonly shaped?: FactoryDefinition;
  readonly issues: FactoryEmulatorCompatibilityIssue[];
  /** In the canonical spelling, whatever its shape. */
  readonly canonical?: unknown;
  /** What was said of legacy spellings. */
  readonly notes: Issue[];
}

/** Normalises and validates, without looking for what is merely suspect. */
export function readFactory(input: unknown): FactoryReading {
  const { json, issue } = readJson(input);
  if (!isObject(json)) {
    const { path = [], message = "A Factory must be an object." } = issue ?? {};
    return { issues: [{ code: "invalid_factory", path, message }], notes: [] };
  }
  const issues: FactoryEmulatorCompatibilityIssue[] = [];
  const notes: Issue[] = [];
  const canonical = normaliseFactory(json, (note) => {
    if (note.code === "conflicting_spellings") issues.push({ ...note, code: note.code });
    else notes.push(note);
  });
  const violations = violationsOf(validateShape, canonical);
  for (const { path, message } of violations) issues.push({ code: "invalid_factory", path, message });
  if (violations.length > 0) return { canonical, issues, notes };
  const shaped = sortKeys(canonical) as unknown as FactoryDefinition;
  if (shaped.name.trim() === "")
    issues.push({ code: "invalid_factory", path: ["name"], message: "Must not be blank." });
  validateFactory(shaped, (code, path, message) => issues.push({ code, path, message }));
  return { shaped, canonical: shaped, issues, notes };
}

function warningsOf({ shaped, canonical, issues, notes }: FactoryReading): Issue[] {
  return [...notes, ...unknownKeys(canonical), ...(shaped && issues.length === 0 ? suspectRules(shaped) : [])];
}

/** The canonical Factory if it has no issues, and every issue and warning. */
export function checkFactory(input: unknown): { factory?: FactoryDefinition; issues: Issue[]; warnings: Issue[] } {
  const reading = readFactory(input);
  const { shaped, issues } = reading;
  return { ...(issues.length === 0 && { factory: shaped }), issues, warnings: warningsOf(reading) };
}

/** A Factory whose only issues lie in a `cron`, with those. It cannot run, but a check can say why. */
export function refusedSchedules(input: unknown): { factory: FactoryDefinition; issues: Issue[] } | undefined {
  const { shaped, issues } = readFactory(input);
  const areAllOfCron = issues.every(({ code, path }) => code === "invalid_cron" && path[2] === "cron");
  return shaped && issues.length > 0 && areAllOfCron ? { factory: shaped, issues } : undefined;
}

/**
 * A Factory in any spelling, as a checked, canonical copy.
 * @throws FactoryEmulatorConfigurationError with every problem.
 */
export function parseFactory(
  input: unknown,
  options: { onWarning?: (warning: Issue) => void } = {},
): FactoryDefinition {
  const reading = readFactory(input);
  const { shaped, issues } = reading;
  if (options.onWarning) for (const warning of underPath(["factory"], warningsOf(reading))) options.onWarning(warning);
  if (!shaped || issues.length > 0) throw new FactoryEmulatorConfigurationError(underPath(["factory"], issues));
  return shaped;
}
