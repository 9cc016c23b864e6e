import type { Token } from "../../../events";
import type { Place, Station } from "../../../model";
import type { Flow } from "../flow";
import type { State } from "./state";
import type { StateSpace } from "./state-space";

/** Where a Work that can never finish is held, and the stations that keep moving it there, if any do. */
export interface Trap {
  readonly places: ReadonlySet<Place>;
  readonly stations: ReadonlySet<Station>;
}

/** Whether Work in a place is there to drive a schedule: as a controller, or to make other Work at each firing. */
export function drivesSchedule(place: Place, flow: Flow): boolean {
  const drives = ({ schedule, routes: { accepted } }: Station): boolean =>
    accepted.some((route) => route.place === place) &&
    accepted.some(({ continues }) => continues === undefined) &&
    schedule !== undefined;
  const consumers = flow.consumersOf(place);
  return (
    consumers.some(({ schedule }) => schedule?.kind === "controller") ||
    (consumers.length > 0 && consumers.every(drives))
  );
}

/** Work that a station takes out of a finished state at once is only passing through. */
function isAtRest(token: Token, { phase, board }: State, space: StateSpace): boolean {
  const { flow } = space;
  const place = space.placeOf(token);
  if (phase === "busy") return false;
  if (flow.model.script.parked.has(place.id) || drivesSchedule(place, flow)) return true;
  const isHeld = board.dispatches.some(({ inputs }) => inputs.some(({ work }) => work.slot === token.work.slot));
  return place.isFinished && (flow.consumersOf(place).length === 0 || (phase === "resting" && !isHeld));
}

/** Follows one Work through all that it can hope for. Undefined if it can finish, and "unknown" if the effort ran out. */
function trapOf(slot: number, from: State, space: StateSpace, mostEffort: number): Trap | "unknown" | undefined {
  const places = new Set<Place>();
  const stations = new Set<Station>();
  const states = new Map([[space.keys.keyOf(from, slot), from]]);
  for (const state of states.values()) {
    const token = state.board.works.find(({ work }) => work.slot === slot);
    if (!token || isAtRest(token, state, space)) return undefined;
    if (space.effort > mostEffort) return "unknown";
    places.add(space.placeOf(token));
    const overflows = space.overflows;
    for (const { next, changes } of space.stepsOf(state, (move) => space.isHopeful(move))) {
      for (const change of changes) {
        if (change.type !== "started" || !change.dispatch.inputs.some(({ work }) => work.slot === slot)) continue;
        const station = space.station(change.dispatch.station);
        stations.add(station);
        for (const input of change.dispatch.inputs) if (input.work.slot === slot) places.add(space.placeOf(input));
      }
      const key = space.keys.keyOf(next, slot);
      if (!states.has(key)) states.set(key, next);
    }
    if (space.overflows > overflows) return "unknown";
  }
  // While moves go round without end the clock stands still, which is no fault of the other Work.
  return from.phase === "busy" && stations.size === 0 ? undefined : { places, stations };
}

/** The traps of the Work that can never finish from a state on, unless a dispatch fails or more is sent in. */
export function trapsIn(state: State, space: StateSpace, mostEffort: number): { traps: Trap[]; isSure: boolean } {
  const found = state.board.works.flatMap(({ work }) => trapOf(work.slot, state, space, mostEffort) ?? []);
  const traps = found.filter((trap) => trap !== "unknown");
  return { traps, isSure: traps.length === found.length };
}
