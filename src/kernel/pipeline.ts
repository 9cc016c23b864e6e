import { map, type OperatorFunction, pipe, type RetryConfig } from "rxjs";
import { dependencyEligibility, failureCascade, type Sink, writeTo } from "../../operators";
import type { Accepted, Kernel, Order } from "./kernel";

/**
 * The one path from an order to a committed batch; the stream, the session and the snapshots all use it. It gives one
 * result per order, and the next order must wait for that result.
 */
export function pipeline(
  kernel: Kernel,
  sink: Sink = () => {},
  retry?: RetryConfig,
): OperatorFunction<Order, Accepted> {
  return pipe(
    map((order) => kernel.begin(order)),
    failureCascade(),
    dependencyEligibility(),
    map((turn) => kernel.finish(turn)),
    writeTo(sink, retry),
    map((batch) => kernel.commit(batch)),
  );
}
