import { type Policy, policyWithId } from "../../schedulers";
import { known, oncePer } from "../common";
import { DEFAULT_SEED, type Model } from "../model";

/** What a checkpoint stores for a policy of the user's own. */
export const OWN_POLICY = "own";

export const scenarioPolicy = oncePer(
  ({ scenario }: Model): Policy =>
    known(policyWithId(`${scenario.policy ?? "hosted"}:${scenario.seed ?? DEFAULT_SEED}`)),
);

/** Undefined for the scenario's own. */
export function policyIdUnder(model: Model, { id = OWN_POLICY }: Policy): string | undefined {
  return id === scenarioPolicy(model).id ? undefined : id;
}
