import { validateReference } from "../../../schema/generated/reference.js";
import { type Issue, isObject, type JsonObject, type Path, pathText, readJson, violationsOf } from "../../common";
import { inspectFactoryEmulatorCompatibility, safeParseFactoryEmulatorScenario } from "../../model";
import { type FactoryEmulatorRuntimeReference, SURFACES } from "./reference";
import { isSameList } from "./same-list";

export type FactoryEmulatorRuntimeReferenceIssueCode =
  | "invalid_value"
  | "invalid_schema_version"
  | "missing_required_data"
  | "invalid_provenance"
  | "invalid_factory"
  | "invalid_tick_order"
  | "missing_semantics"
  | "unexpected_event_kind";

export type FactoryEmulatorRuntimeReferenceIssue = Issue<FactoryEmulatorRuntimeReferenceIssueCode>;

export type SafeParseFactoryEmulatorRuntimeReferenceResult =
  | { readonly success: true; readonly data: FactoryEmulatorRuntimeReference }
  | { readonly success: false; readonly issues: readonly FactoryEmulatorRuntimeReferenceIssue[] };

type Issues = FactoryEmulatorRuntimeReferenceIssue[];

/** The format fixes the order of issues: by these keys, and an object's own issue after those of its fields. */
const ORDER: Path = [
  ...["schemaVersion", "id", "title", "provenance", "source", "kind", "factory", "name", "scenario", "ticks"],
  ...["logicalTick", "semantics", ...SURFACES, "eventKinds", "orderedEventKinds"],
];

function byPlace(a: Issue, b: Issue): number {
  const rank = (key: string | number = Infinity): number => (typeof key === "number" ? key : ORDER.indexOf(key));
  const depth = [...a.path, undefined].findIndex((key, index) => key !== b.path[index]);
  return depth < 0 ? 0 : rank(a.path[depth]) - rank(b.path[depth]);
}

function codeAt([root, field, tickField, item]: Path): FactoryEmulatorRuntimeReferenceIssueCode {
  if (root === "schemaVersion") return "invalid_schema_version";
  if (root === "factory" && field === undefined) return "invalid_factory";
  if (field === "kind") return "invalid_provenance";
  if (tickField === "semantics") return "missing_semantics";
  return item === undefined ? "missing_required_data" : "unexpected_event_kind";
}

/** The format reports a bad Factory or scenario as one issue, so its message names all the causes. */
function causes(issues: readonly Issue[]): string {
  return issues.map(({ path, message }) => (path.length > 0 ? `${pathText(path)}: ${message}` : message)).join(" ");
}

function referenceIssues(reference: unknown): Issues {
  if (!isObject(reference))
    return [{ code: "invalid_value", path: [], message: "A runtime reference must be an object." }];
  const { factory, scenario, orderedEventKinds } = reference;
  const ticks = Array.isArray(reference.ticks) ? reference.ticks.map((tick) => (isObject(tick) ? tick : {})) : [];
  const violations = violationsOf(validateReference, { ...reference, ticks });
  const issues: Issues = violations.map(({ path, message }) => ({ code: codeAt(path), path, message }));
  const faulty = new Set(issues.map(({ path }) => path.join(".")));
  const add = (code: Issues[number]["code"], path: Path, message: string) => issues.push({ code, path, message });

  if (faulty.has("factory.name")) add("invalid_factory", ["factory"], "This must be a Factory with a name.");
  const read = isObject(scenario) && isObject(factory) && safeParseFactoryEmulatorScenario(scenario, factory);
  if (read && !read.success) add("invalid_value", ["scenario"], `The scenario is not valid. ${causes(read.issues)}`);
  const kinds = ticks.flatMap(({ logicalTick, eventKinds }, tick) => {
    const message = `Ticks count from 0 without gaps, so this must be ${tick}.`;
    if (logicalTick !== tick) add("invalid_tick_order", ["ticks", tick, "logicalTick"], message);
    return Array.isArray(eventKinds) ? eventKinds.filter((_, at) => !faulty.has(`ticks.${tick}.eventKinds.${at}`)) : [];
  });
  if (Array.isArray(orderedEventKinds) && !isSameList(kinds, orderedEventKinds))
    add("invalid_value", ["orderedEventKinds"], "This must be the eventKinds of all ticks, one after another.");
  if (issues.length > 0) return issues.sort(byPlace);
  const { supported, diagnostics } = inspectFactoryEmulatorCompatibility(factory as JsonObject);
  if (!supported) add("invalid_factory", ["factory"], `The Factory cannot run. ${causes(diagnostics)}`);
  return issues;
}

/** A checked copy of a runtime reference, or every problem with it. */
export function safeParseFactoryEmulatorRuntimeReference(
  input: unknown,
): SafeParseFactoryEmulatorRuntimeReferenceResult {
  const { json, issue } = readJson(input);
  const issues = issue ? [issue] : referenceIssues(json);
  if (issues.length > 0) return { success: false, issues };
  return { success: true, data: json as FactoryEmulatorRuntimeReference };
}
