import { at, type Path, quote, repeatedIndexes, suggestion } from "../../common";
import { declarationsOf, type Report } from "./declarations";
import type { FactoryDefinition } from "./definition";
import { checkThrottle, INFERENCE_THROTTLE } from "./guards/inference-throttle";
import { checkDuration, validateStation } from "./validate-station";

const WORKER_TYPES = [
  "AGENT_WORKER",
  "INFERENCE_WORKER",
  "SCRIPT_WORKER",
  "POLLER_WORKER",
  "LOGICAL_MOVE",
  "MODEL_WORKER",
  "HOSTED_WORKER",
];

function checkUniqueNames(items: readonly { name: string }[] = [], path: Path, report: Report): void {
  const names = items.map(({ name }) => name);
  for (const index of repeatedIndexes(names)) {
    report("duplicate_name", [...path, index, "name"], `The name ${quote(at(names, index))} is used more than once.`);
  }
}

function checkRetiredKeys(factory: FactoryDefinition, report: Report): void {
  const refuse = (owner: object | undefined, path: Path, key: string, mend: string): void => {
    if (owner && key in owner)
      report("invalid_factory", [...path, key], `${key} is no longer part of the format. ${mend}`);
  };
  refuse(factory, [], "exhaustionRules", "Use a LOGICAL_MOVE with a VISIT_COUNT guard.");
  for (const [index, worker] of (factory.workers ?? []).entries()) {
    refuse(worker, ["workers", index], "concurrency", "Limit its workstations with a resource.");
    refuse(worker, ["workers", index], "sessionId", "Remove it.");
  }
  for (const [index, station] of (factory.workstations ?? []).entries()) {
    refuse(station, ["workstations", index], "join", "Use an input with an ALL_CHILDREN_COMPLETE guard.");
    refuse(station.cron, ["workstations", index, "cron"], "interval", "Use schedule or every.");
  }
}

/** Reports everything that is wrong with a canonical Factory of the right shape. */
export function validateFactory(factory: FactoryDefinition, report: Report): void {
  const { orchestrator, guards = [], workTypes = [], workers = [], workstations = [] } = factory;
  if (orchestrator?.kind && orchestrator.kind !== "PETRI") {
    const message = `Only PETRI Factories can be emulated: a ${quote(orchestrator.kind)} orchestrator has no net to run.`;
    report("unsupported_orchestrator", ["orchestrator", "kind"], message);
  }
  for (const [index, guard] of guards.entries()) {
    const isThrottle = guard.type === INFERENCE_THROTTLE;
    const problem = isThrottle ? checkThrottle(guard) : `The only guard of a whole Factory is ${INFERENCE_THROTTLE}.`;
    if (problem) report(isThrottle ? "invalid_guard" : "unsupported_guard", ["guards", index], problem);
  }
  for (const list of ["workTypes", "resources", "workers", "workstations"] as const) {
    checkUniqueNames(factory[list], [list], report);
  }
  for (const [index, { states }] of workTypes.entries())
    checkUniqueNames(states, ["workTypes", index, "states"], report);
  for (const [index, { type, timeout }] of workers.entries()) {
    if (type && !WORKER_TYPES.includes(type)) {
      const message = `Unknown worker type ${quote(type)}.${suggestion(type, WORKER_TYPES)}`;
      report("unsupported_execution", ["workers", index, "type"], message);
    }
    checkDuration(timeout, ["workers", index, "timeout"], report);
  }
  checkRetiredKeys(factory, report);
  const declared = declarationsOf(factory);
  for (const [index, station] of workstations.entries()) {
    validateStation(station, declared, (code, path, message) =>
      report(code, ["workstations", index, ...path], message),
    );
  }
}
