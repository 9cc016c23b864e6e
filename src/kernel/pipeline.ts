import { identity, type OperatorFunction, pipe, type RetryConfig } from "rxjs";
import { dependencyEligibility, failureCascade, type Sink, writeTo } from "../../operators";
import type { Policy } from "../../schedulers";
import { EventWriter } from "../events";
import type { Batch } from "./batch";
import type { Ledger } from "./ledger/ledger";
import { admit } from "./stages/admit";
import { circuitBreaker } from "./stages/circuit-breaker";
import { commit } from "./stages/commit";
import { complete } from "./stages/complete";
import { dispatch } from "./stages/dispatch";
import { settle } from "./stages/settle";
import type { Order } from "./stages/turn";
import type { World } from "./world";

/**
 * The scheduler: the one path from an order to a committed batch. It gives one batch for each order, and the next order
 * must wait for it. `dispatch` comes before the cascade because a logical move can fail Work, whose dependents must then
 * fail in the same batch.
 */
export function pipeline(
  world: World,
  ledger: Ledger,
  policy: Policy,
  sink?: Sink,
  retry?: RetryConfig,
): OperatorFunction<Order, Batch> {
  return pipe(
    admit(world),
    complete(),
    dispatch(policy),
    circuitBreaker(),
    failureCascade(),
    dependencyEligibility(),
    settle(ledger, new EventWriter(world.model)),
    sink ? writeTo<Batch>(sink, retry) : identity,
    commit(ledger, world),
  );
}
