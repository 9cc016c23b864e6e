import { NEVER } from "rxjs";
import { deepFreeze, known } from "../common";
import { LedgerSnapshot, readCheckpoint, type Snapshot, Views } from "../kernel";
import { compileNet, parseFactory, readModel, type ScenarioV2 } from "../model";
import { finalStatus, scenarioOf } from "../run";
import type { PlayerInputs, PlayerStatus } from "./types";

const NONE: readonly never[] = Object.freeze([]);

interface Opening {
  readonly snapshot: Snapshot;
  readonly phase: PlayerStatus["phase"];
}

/** Every place and pool, and no Work. */
function emptyBoard({ factory, scenario }: PlayerInputs): Snapshot {
  const { args, capacities } = (scenario ?? {}) as ScenarioV2;
  const { places, pools } = compileNet(parseFactory(factory), { args, capacities });
  const none = (): readonly never[] => NONE;
  return deepFreeze({
    virtualElapsedMs: 0,
    counts: Object.fromEntries(places.map(({ id }) => [id, 0])),
    pools: Object.fromEntries(pools.map(({ name, capacity }) => [name, { capacity, used: 0 }])),
    work: () => undefined,
    works: none,
    dispatches: none,
    blocked: none,
    unroutable: none,
    refusals: none,
  });
}

/** What a player shows before its first Step; a resumed run gives none for its checkpoint. The inputs must be checked. */
export function openingOf(inputs: PlayerInputs): Opening {
  if (inputs.from === undefined) return { snapshot: emptyBoard(inputs), phase: "starting" };
  const model = known(readModel(inputs.factory, scenarioOf({ ...inputs, commands$: NEVER }), inputs.from).model);
  const kernel = known(readCheckpoint(inputs.from, model).kernel);
  const snapshot = new LedgerSnapshot(known(kernel.committed), new Views(model));
  const { isClosed, ticks } = kernel.world.head;
  if (isClosed) return { snapshot, phase: finalStatus(kernel, snapshot) };
  if (ticks === 0) return { snapshot, phase: "starting" };
  return { snapshot, phase: kernel.nextStepMs === Infinity ? "idle" : "running" };
}
