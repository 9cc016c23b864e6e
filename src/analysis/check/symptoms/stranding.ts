import { addTo, at, known } from "../../../common";
import { type Blockage, LedgerSnapshot } from "../../../kernel";
import type { Place } from "../../../model";
import { listNames } from "../../summary/list-names";
import { strandedOn } from "../../summary/stranded";
import type { Fault } from "../finding";
import type { Flow } from "../flow";
import type { TracedRun } from "../search/run";
import type { Stage } from "../search/stages";
import type { Item } from "../search/trace";
import { noConsumer } from "../structure/reachability";
import { impossibleClaims } from "../structure/refusals";
import { strandedFault } from "./stranded-fault";
import { type Wait, Waits, wantedBy } from "./waits";

/** Work in one place mostly waits for one cause, and tracing it costs a look at all its kin. */
const MOST_TRACED_IN_A_PLACE = 50;

function strandedIn(run: TracedRun): Map<string, Blockage> {
  const board = LedgerSnapshot.boardOf(run.snapshot);
  const ids = strandedOn(run.model, run.status, board);
  const blockages = ids.size > 0 ? board.blockages().filter(({ token }) => ids.has(token.work.workId)) : [];
  return new Map(blockages.map((blockage) => [blockage.token.work.workId, blockage]));
}

/** What the structure says of a place, so that the run only adds its scenario. */
function structuralFault(place: Place, { reason }: Blockage, flow: Flow): Fault | undefined {
  if (reason === "no-consumer") return noConsumer(place, flow);
  if (reason !== "capacity") return undefined;
  const takers = new Set(flow.consumersOf(place).map(({ name }) => name));
  return impossibleClaims(flow.model).find(({ at }) => takers.has(at));
}

/** The ring of Work in which each waits behind the next, if `start` is in one. */
function ringThrough(start: Item, waitOf: (item: Item) => Wait): Item[] | undefined {
  const ring = new Set([start]);
  for (const item of ring) {
    const wait = waitOf(item);
    if (wait.kind !== "behind" || ring.size > MOST_TRACED_IN_A_PLACE) return undefined;
    if (wait.other === start) return [...ring];
    ring.add(wait.other);
  }
  return undefined;
}

function deadlock(ring: readonly Item[]): Fault {
  const places = ring.map(({ place }) => place.id);
  return {
    code: "stranded-work",
    at: at(places, 0),
    cause: at(places, 1),
    message: `${listNames(ring.map(({ name, place }) => `${name} in ${place.id}`))} wait for each other for ever.`,
    mend: "Let one of them go on without the other, or join them at one workstation.",
  };
}

/** A fault for each cause of stranded Work. Work that only waits behind other stranded Work is none. */
export function strandings(run: TracedRun, stage: Stage, flow: Flow): Fault[] {
  const stranded = strandedIn(run);
  if (stranded.size === 0) return [];
  const waits = new Waits(run, stranded, flow);
  const byPlace = new Map<Place, Item[]>();
  for (const id of stranded.keys()) {
    const item = known(run.trace.items.get(id));
    addTo(byPlace, item.place, item);
  }
  const traced = new Map<Item, Wait | Fault>();
  const traceOf = (item: Item): Wait | Fault => {
    const found = traced.get(item) ?? structuralFault(item.place, known(stranded.get(item.id)), flow) ?? waits.of(item);
    traced.set(item, found);
    return found;
  };
  const waitOf = (item: Item): Wait => {
    const found = traceOf(item);
    return "kind" in found ? found : { kind: "excused" };
  };

  /** Partners that wait at one join for the same lost Work are one finding, at the first of their places. */
  const isSecond = (item: Item, lost: Item | undefined): boolean =>
    waits.kinOf(item).some((kin) => {
      if (!stranded.has(kin.id) || kin.place.index >= item.place.index) return false;
      const wait = wantedBy(item.place, flow).includes(kin.place) ? waitOf(kin) : undefined;
      return wait?.kind === "lost" && wait.other === lost;
    });

  return [...byPlace.values()]
    .flatMap((items) => items.slice(0, MOST_TRACED_IN_A_PLACE))
    .flatMap((item): Fault | readonly Fault[] => {
      const found = traceOf(item);
      if (!("kind" in found)) return found;
      if (found.kind === "lost") {
        if (found.requiredState === undefined && isSecond(item, found.other)) return [];
        return strandedFault(item, found, { run, stage, flow }) ?? [];
      }
      const ring = ringThrough(item, waitOf);
      return ring?.every(({ place }) => place.index >= item.place.index) ? deadlock(ring) : [];
    });
}
