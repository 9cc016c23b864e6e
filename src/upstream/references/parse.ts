import {
  type Issue,
  isObject,
  type JsonObject,
  type Path,
  pathText,
  quote,
  readJson,
  suggestion,
  underPath,
} from "../../common";
import type { FactoryEventType } from "../../events";
import { inspectFactoryEmulatorCompatibility, safeParseFactoryEmulatorScenario } from "../../model";
import {
  FACTORY_EMULATOR_RUNTIME_REFERENCE_SCHEMA_VERSION,
  type FactoryEmulatorRuntimeReference,
  PROVENANCE_KINDS,
  SURFACES,
} from "./reference";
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

/** Version 1 of the format has no place for approvals. */
const EVENT_KINDS: readonly FactoryEventType[] = [
  "RUN_REQUEST",
  "INITIAL_STRUCTURE_REQUEST",
  "SESSION_STARTED",
  "WORK_REQUEST",
  "RELATIONSHIP_CHANGE_REQUEST",
  "DISPATCH_REQUEST",
  "DISPATCH_RESPONSE",
  "WORK_STATE_CHANGE",
  "SESSION_COMPLETED",
];

function isEventKind(value: unknown): boolean {
  return EVENT_KINDS.some((kind) => kind === value);
}

function problem(code: FactoryEmulatorRuntimeReferenceIssueCode, path: Path, message: string): Issues {
  return [{ code, path, message }];
}

function missing(path: Path, expected: string): Issues {
  return problem("missing_required_data", path, `This must be ${expected}.`);
}

function textIssues(value: unknown, path: Path): Issues {
  return typeof value === "string" && value.trim() !== "" ? [] : missing(path, "text that is not blank");
}

/** The format reports a bad Factory or scenario as one issue, so its message names all the causes. */
function causes(issues: readonly Issue[]): string {
  return issues.map(({ path, message }) => (path.length > 0 ? `${pathText(path)}: ${message}` : message)).join(" ");
}

function versionIssues(version: unknown): Issues {
  const expected = FACTORY_EMULATOR_RUNTIME_REFERENCE_SCHEMA_VERSION;
  return version === expected ? [] : problem("invalid_schema_version", ["schemaVersion"], `Use ${quote(expected)}.`);
}

function provenanceIssues(provenance: unknown): Issues {
  if (!isObject(provenance)) return missing(["provenance"], "an object with a kind and a source");
  const issues = textIssues(provenance.source, ["provenance", "source"]);
  if (PROVENANCE_KINDS.some((kind) => kind === provenance.kind)) return issues;
  const message = `${quote(provenance.kind)} is no kind of provenance.${suggestion(provenance.kind, PROVENANCE_KINDS)}`;
  return [...issues, ...problem("invalid_provenance", ["provenance", "kind"], message)];
}

function factoryIssues(factory: unknown): Issues {
  const invalid = problem("invalid_factory", ["factory"], "This must be a Factory with a name.");
  if (!isObject(factory)) return invalid;
  const nameless = textIssues(factory.name, ["factory", "name"]);
  return nameless.length > 0 ? [...nameless, ...invalid] : [];
}

function scenarioIssues(scenario: unknown, factory: unknown): Issues {
  if (!isObject(scenario)) return missing(["scenario"], "a scenario");
  if (!isObject(factory)) return [];
  const result = safeParseFactoryEmulatorScenario(scenario, factory);
  if (result.success) return [];
  return problem("invalid_value", ["scenario"], `The scenario is not valid. ${causes(result.issues)}`);
}

function semanticsIssues(semantics: unknown): Issues {
  if (!isObject(semantics)) {
    return problem("missing_semantics", ["semantics"], `This must be an object with ${SURFACES.join(", ")}.`);
  }
  return SURFACES.filter((surface) => !Array.isArray(semantics[surface])).flatMap((surface) =>
    problem("missing_semantics", ["semantics", surface], "This must be a list, even if an empty one."),
  );
}

function eventKindIssues(kind: unknown, index: number): Issues {
  if (isEventKind(kind)) return [];
  const message = `A reference cannot expect the event ${quote(kind)}.${suggestion(kind, EVENT_KINDS)}`;
  return problem("unexpected_event_kind", ["eventKinds", index], message);
}

function tickIssues({ logicalTick, eventKinds, semantics }: JsonObject, index: number): Issues {
  const order =
    logicalTick === index
      ? []
      : problem("invalid_tick_order", ["logicalTick"], `Ticks count from 0 without gaps, so this must be ${index}.`);
  if (!Array.isArray(eventKinds)) return [...order, ...missing(["eventKinds"], "a list of event types")];
  return [...order, ...semanticsIssues(semantics), ...eventKinds.flatMap(eventKindIssues)];
}

function orderedKindsIssues(orderedEventKinds: unknown, ticks: readonly JsonObject[]): Issues {
  const path = ["orderedEventKinds"];
  if (!Array.isArray(orderedEventKinds)) return missing(path, "a list of event types");
  const kinds = ticks.flatMap(({ eventKinds }) => (Array.isArray(eventKinds) ? eventKinds.filter(isEventKind) : []));
  if (isSameList(kinds, orderedEventKinds)) return [];
  return problem("invalid_value", path, "This must be the eventKinds of all ticks, one after another.");
}

function compatibilityIssues(factory: unknown): Issues {
  const { supported, diagnostics } = inspectFactoryEmulatorCompatibility(factory as JsonObject);
  return supported ? [] : problem("invalid_factory", ["factory"], `The Factory cannot run. ${causes(diagnostics)}`);
}

function referenceIssues(reference: unknown): Issues {
  if (!isObject(reference)) return problem("invalid_value", [], "A runtime reference must be an object.");
  const ticks = Array.isArray(reference.ticks) ? reference.ticks.map((tick) => (isObject(tick) ? tick : {})) : [];
  const issues = [
    ...versionIssues(reference.schemaVersion),
    ...textIssues(reference.id, ["id"]),
    ...textIssues(reference.title, ["title"]),
    ...provenanceIssues(reference.provenance),
    ...factoryIssues(reference.factory),
    ...scenarioIssues(reference.scenario, reference.factory),
    ...(ticks.length > 0 ? [] : missing(["ticks"], "a list of at least one tick")),
    ...ticks.flatMap((tick, index) => underPath(["ticks", index], tickIssues(tick, index))),
    ...orderedKindsIssues(reference.orderedEventKinds, ticks),
  ];
  return issues.length > 0 ? issues : compatibilityIssues(reference.factory);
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
