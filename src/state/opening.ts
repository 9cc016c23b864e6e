import { NEVER } from "rxjs";
import { openRun, type Snapshot, snapshotsOf } from "../kernel";
import { readInputs } from "../run";
import type { PlayerInputs, PlayerStatus } from "./types";

/** What a player shows before its first Step; a resumed run gives none for its checkpoint. The inputs must be checked. */
export function openingOf(inputs: PlayerInputs): { snapshot: Snapshot; phase: PlayerStatus["phase"] } {
  const options = { ...inputs, commands$: NEVER };
  const { model, from } = readInputs(options);
  const run = openRun(model, { from, policy: inputs.policy });
  const snapshot = snapshotsOf(run.model)(run.latest);
  const { isClosed, ticks } = run.latest.counters;
  if (isClosed) return { snapshot, phase: run.ending };
  if (ticks === 0) return { snapshot, phase: "starting" };
  return { snapshot, phase: run.nextStepMs === Infinity ? "idle" : "running" };
}
