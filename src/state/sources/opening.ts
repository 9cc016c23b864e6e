import { NEVER } from "rxjs";
import { openRun, type Snapshot, snapshotsOf } from "../../kernel";
import type { FactoryDefinition } from "../../model";
import { readInputs } from "../../run";
import { type Origin, originOf } from "../history/origin";
import type { PlayerInputs, PlayerStatus } from "../types";

/** What a player shows before its first Step; a resumed run gives none for its checkpoint. */
export interface Opening {
  readonly snapshot: Snapshot;
  readonly phase: PlayerStatus["phase"];
  readonly factory: FactoryDefinition;
  readonly parked: readonly string[];
  readonly origin: Origin | undefined;
}

/** The inputs must be checked. */
export function openingOf(inputs: PlayerInputs): Opening {
  const { model, from } = readInputs({ ...inputs, commands$: NEVER });
  const run = openRun(model, { from, policy: inputs.policy });
  const snapshot = snapshotsOf(model)(run.latest);
  const { isClosed, ticks } = run.latest.counters;
  const { echo: factory, scenario, script } = model;
  const openPhase = ticks === 0 ? "starting" : run.nextStepMs === Infinity ? "idle" : "running";
  return {
    snapshot,
    phase: isClosed ? run.ending : openPhase,
    factory,
    parked: ("parked" in scenario && scenario.parked) || [],
    origin: ticks === 0 ? undefined : originOf(snapshot, factory, script.startEpochMs),
  };
}
