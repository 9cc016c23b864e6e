import { deepFreeze } from "../common/json";
import { compileNet } from "../factory/net";
import { parseFactory } from "../factory/parse";
import type { Snapshot } from "../kernel/step";
import type { ScenarioV2 } from "../scenario/scenario";
import type { PlayerInputs } from "./types";

const NONE: readonly never[] = Object.freeze([]);

/** The board before the first batch is accepted: every place and pool, and no Work. The inputs must be checked. */
export function openingSnapshot({ factory, scenario }: PlayerInputs): Snapshot {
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
