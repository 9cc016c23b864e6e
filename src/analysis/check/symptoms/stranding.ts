import { addTo, at, known } from "../../../common";
import { type Blockage, LedgerSnapshot } from "../../../kernel";
import type { Place, Station } from "../../../model";
import { listNames } from "../../summary/list-names";
import type { Fault } from "../finding";
import type { Flow } from "../flow";
import type { TracedRun } from "../search/run";
import type { Setup } from "../search/setups";
import type { TracedWork } from "../search/trace";
import type { Trap } from "../search/traps";
import { noConsumer } from "../structure/reachability";
import { impossibleClaims } from "../structure/refusals";
import { strandedFault } from "./stranded-fault";
import { type Wait, Waits, wantedBy } from "./waits";

/** Work in one place mostly waits for one cause, and tracing it costs a look at all its kin. */
const MOST_TRACED_IN_A_PLACE = 50;

function keepsMoving({ name }: TracedWork, { places, stations }: Trap): Fault {
  const first = known([...places].sort((a, b) => a.index - b.index)[0]);
  const { id, workType } = first;
  const takesFirst = ({ inputs }: Station): number => Number(inputs.includes(first));
  const names = [...stations]
    .sort((a, b) => takesFirst(b) - takesFirst(a) || a.index - b.index)
    .map((station) => station.name);
  const passed = [...places].find(({ isFinished }) => isFinished);
  const why =
    passed?.type === "FAILED" ? " It keeps its visits and failures, so a breaker that failed it fails it again." : "";
  return {
    code: "stranded-work",
    at: id,
    cause: names[0],
    concerns: { workstation: names[0], place: id },
    message: `${name} can never finish, unless a dispatch fails: ${listNames(names)} can only put it in ${listNames(
      [...places].map((place) => place.id),
      "or",
    )} again.`,
    mend: passed
      ? `Take the ${workType.name} out of ${passed.id} only to a state from which it cannot come back.${why}`
      : `Route the ${workType.name} on to a finished state. If it is meant to stay, list ${id} under the scenario's \`parked\`.`,
  };
}

/** What the structure says of a place, so that the run only adds its scenario. */
function structuralFault(place: Place, reason: Blockage["reason"] | undefined, flow: Flow): Fault | undefined {
  if (reason === "no-consumer") return noConsumer(place, flow);
  if (reason !== "capacity") return undefined;
  const takers = new Set(flow.consumersOf(place).map(({ name }) => name));
  return impossibleClaims(flow.model).find(({ at }) => takers.has(at));
}

/** The ring of Work in which each waits behind the next, if `start` is in one. */
function ringThrough(start: TracedWork, waitOf: (item: TracedWork) => Wait): TracedWork[] | undefined {
  const ring = new Set([start]);
  for (const item of ring) {
    const wait = waitOf(item);
    if (wait.kind !== "behind" || ring.size > MOST_TRACED_IN_A_PLACE) return undefined;
    if (wait.other === start) return [...ring];
    ring.add(wait.other);
  }
  return undefined;
}

function deadlock(ring: readonly TracedWork[]): Fault {
  const places = ring.map(({ place }) => place.id);
  return {
    code: "stranded-work",
    at: at(places, 0),
    cause: at(places, 1),
    concerns: { place: at(places, 0) },
    message: `${listNames(ring.map(({ name, place }) => `${name} in ${place.id}`))} wait for each other for ever.`,
    mend: "Let one of them go on without the other, or join them at one workstation.",
  };
}

/** A fault for each cause of stranded Work. Work that only waits behind other stranded Work is none. */
export function strandings(run: TracedRun, traps: ReadonlyMap<TracedWork, Trap>, setup: Setup, flow: Flow): Fault[] {
  if (traps.size === 0) return [];
  const blockages = new Map(
    LedgerSnapshot.boardOf(run.snapshot)
      .blockages()
      .map((one) => [one.token.work.workId, one]),
  );
  const stranded = new Map([...traps.keys()].map(({ id }) => [id, blockages.get(id)]));
  const waits = new Waits(run, stranded, flow);
  const byPlace = new Map<Place, TracedWork[]>();
  for (const id of stranded.keys()) {
    const item = known(run.trace.items.get(id));
    addTo(byPlace, item.place, item);
  }
  const traced = new Map<TracedWork, Wait | Fault>();
  const traceOf = (item: TracedWork): Wait | Fault => {
    const trap = known(traps.get(item));
    const onlyCircles = trap.stations.size > 0 && flow.consumersOf(item.place).every((one) => trap.stations.has(one));
    const found =
      traced.get(item) ??
      (onlyCircles ? keepsMoving(item, trap) : structuralFault(item.place, stranded.get(item.id)?.reason, flow)) ??
      waits.of(item);
    traced.set(item, found);
    return found;
  };
  const waitOf = (item: TracedWork): Wait => {
    const found = traceOf(item);
    return "kind" in found ? found : { kind: "excused" };
  };

  /** Partners that wait at one join for the same lost Work are one finding, at the first of their places. */
  const isSecond = (item: TracedWork, lost: TracedWork | undefined): boolean =>
    waits.kinOf(item).some((kin) => {
      if (!stranded.has(kin.id) || kin.place.index >= item.place.index) return false;
      const wait = wantedBy(item.place, flow).includes(kin.place) ? waitOf(kin) : undefined;
      return wait?.kind === "lost" && wait.other === lost;
    });

  const faults = [...byPlace.values()]
    .flatMap((items) => items.slice(0, MOST_TRACED_IN_A_PLACE))
    .flatMap((item): Fault | readonly Fault[] => {
      const found = traceOf(item);
      if (!("kind" in found)) return found;
      if (found.kind === "lost") {
        if (found.requiredState === undefined && isSecond(item, found.other)) return [];
        return strandedFault(item, found, { run, setup, flow, blockage: stranded.get(item.id) });
      }
      const ring = ringThrough(item, waitOf);
      return ring?.every(({ place }) => place.index >= item.place.index) ? deadlock(ring) : [];
    });
  // A proof rests on there being no fault, so Work that nothing excuses is one even if its cause is not found.
  const [first] = traps.keys();
  if (faults.length > 0 || !first || [...traps.keys()].some((item) => waitOf(item).kind === "excused")) return faults;
  return [
    strandedFault(first, { kind: "lost", other: undefined }, { run, setup, flow, blockage: stranded.get(first.id) }),
  ];
}
