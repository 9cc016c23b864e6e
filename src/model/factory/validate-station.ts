import { type Path, parseDuration, quote, repeatedIndexes, suggestion } from "../../common";
import { isPlaceholder } from "./arguments";
import type { Declarations, Report } from "./declarations";
import { type FactoryGuard, type FactoryRoute, type FactoryWorkstation, routeLists, stationKind } from "./definition";
import { type GuardSite, peerInput } from "./guards/guard";
import { GUARDS, isObserved } from "./guards/registry";
import { cronProblems, SKIPPED_STATE } from "./schedule";

const BEHAVIORS = ["STANDARD", "REPEATER", "CRON", "POLLER"];
const TYPES = [
  "AGENT_RUN",
  "INFERENCE_RUN",
  "SCRIPT_RUN",
  "POLLER_RUN",
  "CLASSIFIER_WORKSTATION",
  "LOGICAL_MOVE",
  "HUMAN_APPROVAL",
  "MODEL_WORKSTATION",
  "MODEL_INVOKE",
];
const JSON_LITERAL = /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|".*"|\[.*\]|\{.*\})$/s;

export function checkDuration(text: string | undefined, path: Path, report: Report): void {
  if (!text || isPlaceholder(text) || parseDuration(text) !== undefined) return;
  report("invalid_duration", path, `${quote(text)} is not a duration, such as 90s or 1h30m.`);
}

function checkEnums({ behavior, type, outcomeFormat, workPropagation }: FactoryWorkstation, report: Report): void {
  for (const [code, path, value, allowed] of [
    ["unsupported_workstation_behavior", ["behavior"], behavior, BEHAVIORS],
    ["unsupported_execution", ["type"], type, TYPES],
    ["unsupported_classifier", ["outcomeFormat"], outcomeFormat, ["decision-envelope"]],
    ["invalid_factory", ["workPropagation", "mode"], workPropagation?.mode, ["OUTPUT_AS_PAYLOAD", "PRESERVE_INPUT"]],
  ] as const) {
    if (!value || (allowed as readonly string[]).includes(value)) continue;
    report(code, path, `Unknown ${path.join(".")} ${quote(value)}.${suggestion(value, allowed)}`);
  }
}

function checkGuard(guard: FactoryGuard, site: GuardSite, path: Path, report: Report): void {
  const type = GUARDS.get(guard.type);
  if (!type) {
    report(
      "unsupported_guard",
      path,
      `${quote(guard.type)} is no guard of a workstation or an input.${suggestion(guard.type, GUARDS.keys())}`,
    );
  } else if ((type.level === "station") !== (site.input === undefined)) {
    report(
      "unsupported_guard",
      path,
      `${guard.type} belongs on ${type.level === "input" ? "an input" : "the workstation"}.`,
    );
  } else {
    const peer = site.station.inputs?.[peerInput(guard.matchInput ?? guard.parentInput, site)];
    const problem =
      type.check(guard, site) ??
      (type.level === "input" && peer && isObserved(peer)
        ? "It must name a consumed input, not an observed one."
        : undefined);
    const isMove = site.input === undefined && stationKind(site.station) === "logical";
    if (problem) report(isMove ? "invalid_logical_move" : "invalid_guard", path, `${guard.type}: ${problem}`);
  }
}

function checkPlace({ workType, state }: FactoryRoute, declared: Declarations, path: Path, report: Report): void {
  const states = declared.states.get(workType);
  if (!states) {
    const hint = suggestion(workType, declared.states.keys());
    report(
      "invalid_route_reference",
      [...path, "workType"],
      `The work type ${quote(workType)} is not declared.${hint}`,
    );
  } else if (!states.has(state)) {
    const message = `The work type ${quote(workType)} has no state ${quote(state)}.${suggestion(state, states)}`;
    report("invalid_route_reference", [...path, "state"], message);
  }
}

function checkRoutes(station: FactoryWorkstation, declared: Declarations, report: Report): void {
  for (const { path: list, routes } of routeLists(station)) {
    for (const [input, route] of routes.entries()) {
      checkPlace(route, declared, [...list, input], report);
      for (const [index, guard] of (route.guards ?? []).entries()) {
        const path = [...list, input, "guards", index];
        if (list[0] !== "inputs") report("unsupported_guard", path, "Only inputs take guards.");
        else if (index > 0) report("invalid_guard", path, "An input takes one guard at most.");
        else checkGuard(guard, { station, input, stationIndexes: declared.stationIndexes }, path, report);
      }
    }
  }
}

function checkJoin({ inputs = [] }: FactoryWorkstation, report: Report): void {
  const guards = inputs.flatMap((input) => input.guards ?? []);
  const types = guards.map(({ type }) => type);
  if (inputs.length > 2 && types.includes("SAME_NAME") && types.includes("ALL_CHILDREN_COMPLETE")) {
    const message = `A workstation with both SAME_NAME and ALL_CHILDREN_COMPLETE may have two inputs at most, but has ${inputs.length}. Split it in two.`;
    report("invalid_guard", ["inputs"], message);
  }
  if (new Set(inputs.filter(isObserved).map((input) => input.guards?.[0]?.parentInput)).size > 1) {
    report("invalid_guard", ["inputs"], "The guards of one workstation must all name the same parentInput.");
  }
}

function checkCron(
  { behavior, cron, inputs = [], outputs = [] }: FactoryWorkstation,
  declared: Declarations,
  report: Report,
): void {
  if (!cron) {
    if (behavior === "CRON")
      report("invalid_cron", ["cron"], "A CRON workstation needs a cron with schedule or every.");
    return;
  }
  if (behavior !== "CRON") report("invalid_cron", ["cron"], 'Only a workstation with behavior "CRON" takes a cron.');
  for (const [key, message] of cronProblems(cron)) report("invalid_cron", key ? ["cron", key] : ["cron"], message);
  if (outputs.length === 0) report("invalid_cron", ["outputs"], "A CRON workstation needs at least one output.");
  else if (isPlaceholder(cron.every)) {
    const target = outputs.find(({ workType }) => !inputs.some((input) => input.workType === workType));
    if (target && declared.states.get(target.workType)?.has(SKIPPED_STATE) !== false) return;
    const message = `With an argument for cron.every, one output must be of a type that is no input and has a state "${SKIPPED_STATE}".`;
    report("invalid_cron", ["outputs"], message);
  }
}

function checkClassifier(station: FactoryWorkstation, report: Report): void {
  const routes = station.classificationRoutes ?? [];
  if (station.type === "CLASSIFIER_WORKSTATION") {
    if (routes.length === 0)
      report("invalid_classifier", ["classificationRoutes"], "A classifier needs at least one route.");
    for (const list of ["outputs", "onContinue", "onRejection"] as const) {
      if (station[list]?.length) report("invalid_classifier", [list], `A classifier routes by label. Remove ${list}.`);
    }
  }
  const repeated = new Set(repeatedIndexes(routes.map(({ label }) => label)));
  for (const [index, { label, outputs }] of routes.entries()) {
    const path = ["classificationRoutes", index];
    if (repeated.has(index)) report("invalid_classifier", [...path, "label"], `The label ${quote(label)} is repeated.`);
    if (label === "" || label !== label.trim() || JSON_LITERAL.test(label)) {
      const message = `The label ${quote(label)} must not be empty, have outer spaces, or be a JSON value.`;
      report("invalid_classifier", [...path, "label"], message);
    }
    if (!outputs?.length) report("invalid_classifier", [...path, "outputs"], "A label needs at least one output.");
  }
}

/** Reports what is wrong with one workstation, in upstream's order. Paths start at the workstation. */
export function validateStation(station: FactoryWorkstation, declared: Declarations, report: Report): void {
  const { worker, guards = [], resources = [] } = station;
  checkEnums(station, report);
  if (stationKind(station) === "worker" && !isPlaceholder(worker) && !declared.workers.has(worker ?? "")) {
    const found = worker ? `The worker ${quote(worker)} is not declared.` : "This workstation needs a worker.";
    report("invalid_worker_reference", ["worker"], found + suggestion(worker, declared.workers.keys()));
  }
  for (const [index, guard] of guards.entries()) {
    checkGuard(
      guard,
      { station, input: undefined, stationIndexes: declared.stationIndexes },
      ["guards", index],
      report,
    );
  }
  for (const [index, { name }] of resources.entries()) {
    if (declared.pools.has(name)) continue;
    const message = `The pool ${quote(name)} is not among the Factory's resources.${suggestion(name, declared.pools.keys())}`;
    report("unresolved_resource_requirement", ["resources", index, "name"], message);
  }
  checkRoutes(station, declared, report);
  checkJoin(station, report);
  checkCron(station, declared, report);
  checkClassifier(station, report);
  checkDuration(station.limits?.maxExecutionTime, ["limits", "maxExecutionTime"], report);
}
