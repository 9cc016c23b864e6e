// The search lets Work hope for a moment at which a schedule has no firing ready. Quick dispatches can bring that about,
// but not if the Work also waits for a second schedule: the first may then be ready every time.
import type { Reach } from "../../../kernel";
import type { Place, Station } from "../../../model";
import { type Breaker, breakersOf } from "../breakers";
import type { Flow } from "../flow";
import { endlessCycles, type Hop } from "../structure/cycles";
import { joinsStrangers, makesWorkForEver, mayBeDelayed } from "./contact";

/** Whether a round that comes back to `place` may wait for a schedule, at its station or for a partner that comes by it. */
function isPaced(cycle: readonly Hop[], place: Place, flow: Flow): boolean {
  const own = new Set(cycle.map(({ to }) => to));
  const partners = cycle.flatMap(({ station }) => station.inputs.filter((input) => !own.has(input)));
  const suppliers = [...flow.upstream(partners)].flatMap((one) => flow.producersOf(one));
  return [...cycle.map(({ station }) => station), ...suppliers].some(
    ({ schedule, inputs }) => schedule && !inputs.includes(place),
  );
}

/** Whether other Work may wait for what a schedule sends through `place`, and gets it only if `taker` does not. */
function starvesJoin(taker: Station, place: Place, flow: Flow): boolean {
  const isSupplied = [...flow.upstream([place])].some((one) => flow.producersOf(one).some(makesWorkForEver));
  const { stations } = flow.downstream([place], (station) => station !== taker);
  return isSupplied && [...stations].some((station) => joinsStrangers(station, [".Name", ".TraceID"]));
}

/** A plain move goes before any worker with the same one input, but another move or a join may beat it every time. */
function isSureToWin({ station, place }: Breaker, flow: Flow): boolean {
  return (
    !station.schedule &&
    !mayBeDelayed(station) &&
    flow.consumersOf(place).every((one) => one.inputs.length === 1 && (one.kind === "logical") === (one === station))
  );
}

/** Why there is no proof, where only the times of two schedules tell whether Work can finish. */
export function phaseGaps(reach: Reach, flow: Flow): string[] {
  const scheduled = [...reach.stations].filter(({ schedule }) => schedule?.kind === "time");
  const contested = scheduled.flatMap((taker) =>
    taker.inputs.filter((place) => flow.consumersOf(place).length > 1).map((place) => ({ taker, place })),
  );
  if (contested.length === 0) return [];
  const breakers = breakersOf(flow.net).filter((breaker) => isSureToWin(breaker, flow));
  const cycles = endlessCycles(reach, breakers, flow, ({ exit }) => exit.isSuccess);
  const loops = (taker: Station, place: Place): boolean =>
    cycles.some(
      (cycle) => cycle.some(({ station, from }) => station === taker && from === place) && isPaced(cycle, place, flow),
    );
  return contested
    .filter(({ taker, place }) => (!place.isFinished && loops(taker, place)) || starvesJoin(taker, place, flow))
    .map(
      ({ taker, place }) => `the schedule of ${taker.name} may take all that another schedule brings to ${place.id}`,
    );
}
