import type { Policy } from "../../schedulers";
import { FactoryEmulatorConfigurationError, type Issue, isObject, underPath } from "../common";
import { type Checkpoint, carryState, openRun, type RunState, readCheckpoint, writeCheckpoint } from "../kernel";
import { type FactoryInput, type Model, readModel, type Scenario } from "../model";
import { scenarioOf } from "./default-scenario";

export interface ForkOptions {
  /** Those that the checkpoint was taken with. */
  factory: FactoryInput;
  scenario?: Scenario | undefined;
  /** What changes. The rest stays. */
  to: { factory?: FactoryInput | undefined; scenario?: Scenario | undefined };
}

function refuse(issues: readonly Issue[]): never {
  throw new FactoryEmulatorConfigurationError(issues);
}

/** No Work is ranked here, so any policy may stand for the one that the checkpoint names. */
function standIn(checkpoint: unknown): Policy | undefined {
  const id = isObject(checkpoint) ? checkpoint.policy : undefined;
  return typeof id === "string" ? Object.assign(() => 0, { id }) : undefined;
}

/** A capacity that the host set stands, unless the new inputs have their own word on it. */
function capacitiesAfter({ facts }: RunState, from: Model, to: Model, given: ForkOptions["to"]) {
  const capacityIn = ({ net }: Model, name: string) => net.pools.find((pool) => pool.name === name)?.capacity;
  return given.factory ? [] : facts.capacities.filter(([name]) => capacityIn(from, name) === capacityIn(to, name));
}

/**
 * The checkpoint of the same board under another Factory or scenario, to pass as `from` together with those. A run that
 * had ended is open again.
 * @throws FactoryEmulatorConfigurationError for bad inputs, and for a change that would orphan Work.
 */
export function fork(checkpoint: Checkpoint, { factory, scenario, to: given }: ForkOptions): Checkpoint {
  if (!isObject(given as unknown))
    refuse([{ code: "invalid_fork", path: ["to"], message: "Must be an object with a factory, a scenario or both." }]);
  const readOld = (hasCommands: boolean) =>
    readModel(factory, scenarioOf(factory, scenario, hasCommands), checkpoint, { onlyToLeave: true });
  // Without a scenario, only a run that had no commands made up its Work.
  const hadCommands =
    scenario === undefined && !readOld(false).model?.wasHashedAs("scenario", checkpoint?.scenarioHash);
  const { model: from, factoryIssues, scenarioIssues } = readOld(hadCommands);
  if (!from) refuse([...factoryIssues, ...scenarioIssues]);
  const policy = standIn(checkpoint);
  const { state: stored, issues: unreadable } = readCheckpoint(checkpoint, from, policy);
  if (!stored) refuse(unreadable);

  const next = given.factory ?? factory;
  const read = readModel(next, scenarioOf(next, given.scenario ?? scenario, hadCommands), checkpoint);
  const { model: to } = read;
  if (!to) refuse(underPath(["to"], [...read.factoryIssues, ...underPath(["scenario"], read.scenarioIssues)]));
  const counters = { ...stored.counters, isClosed: false, status: "RUNNING" as const };
  const facts = { ...stored.facts, capacities: capacitiesAfter(stored, from, to, given) };
  const { state, issues } = carryState({ ...stored, counters, facts }, from, to);
  if (!state) refuse(underPath(["to"], issues));
  const run = openRun(to, { from: state, policy });
  if (!run.wasSettled) {
    const message = "Under the new Factory, Work that waits would fail at once, since what it depends on has failed.";
    refuse([{ code: "orphaned_work", path: ["to", "factory"], message }]);
  }
  return writeCheckpoint(to, run.latest);
}
