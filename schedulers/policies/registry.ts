import { hostedOrder } from "./hosted-order";
import { oldestFirst } from "./oldest-first";
import type { Policy } from "./policy";
import { shuffledTies } from "./shuffled-ties";

/** The policies that a scenario or a checkpoint can name. */
const POLICIES = new Map<string, (seed: string) => Policy>([
  ["hosted", () => hostedOrder],
  ["oldest-first", () => oldestFirst],
  ["shuffled-ties", shuffledTies],
]);

/** Undefined for a policy of the user's own. */
export function policyWithId(id: string): Policy | undefined {
  const [name = "", ...seed] = id.split(":");
  return POLICIES.get(name)?.(seed.join(":"));
}
