import { addTo, known } from "../../../common";
import type { Dependency } from "../../../events";
import type { Blockage } from "../../../kernel";
import type { Place, Station } from "../../../model";
import { type Flow, observedBy } from "../flow";
import type { TracedRun } from "../search/run";
import { type Action, ancestry, type Lineage, type TracedWork } from "../search/trace";
import { Approach, type Stray } from "./approach";

/** Why a Work waits for ever. */
export type Wait =
  /** On what is no fault, or is told elsewhere: parked Work, or Work that could not be routed. */
  | { readonly kind: "excused" }
  /** On Work that is itself stranded. */
  | { readonly kind: "behind"; readonly other: TracedWork }
  /** On Work that `action` sent elsewhere, or with no `other`, on Work that never was. */
  | {
      readonly kind: "lost";
      readonly other: TracedWork | undefined;
      readonly action?: Action;
      readonly requiredState?: string;
    };

const EXCUSED: Wait = { kind: "excused" };

/** Whether a station joins Work only to its own kin, so that no newcomer could serve. */
export function joinsKin({ constraints }: Station): boolean {
  return constraints.some(
    (c) => c.reads === "children" || (c.kind === "equal" && [".Name", ".TraceID"].includes(c.field)),
  );
}

/** The places in which a Work's consumers look for its partners or its children. */
export function wantedBy(place: Place, flow: Flow): Place[] {
  const wanted = flow.consumersOf(place).flatMap((station) => {
    const slot = station.inputs.indexOf(place);
    return [...station.inputs.filter((_, other) => other !== slot), ...observedBy(station, flow.net)];
  });
  return [...new Set(wanted)];
}

/** The Work that was joined with a stray from the place where `item` waits. */
function takerOf(stray: Stray | undefined, { place }: TracedWork): TracedWork | undefined {
  const slot = stray?.action?.station?.inputs.indexOf(place) ?? -1;
  const taker = stray?.action?.inputs[slot];
  return taker === stray?.item ? undefined : taker;
}

/** Traces each stranded Work of a run to the Work that it waits for. */
export class Waits {
  private readonly families = new Map<Lineage | string, TracedWork[]>();
  private readonly unroutable: ReadonlySet<string>;

  constructor(
    private readonly run: TracedRun,
    /** By id. Work that keeps moving has no blockage. */
    private readonly stranded: ReadonlyMap<string, Blockage | undefined>,
    private readonly flow: Flow,
  ) {
    this.unroutable = new Set(run.snapshot.unroutable().map(({ workId }) => workId));
    for (const item of run.trace.items.values()) {
      for (const key of [item.name, ...ancestry(item.lineage)]) addTo(this.families, key, item);
    }
  }

  of(item: TracedWork): Wait {
    const { reason, obstacles = [] } = this.stranded.get(item.id) ?? {};
    if (reason === "dependency") return this.onDependencies(obstacles[0]?.unmet ?? []);
    const ahead = obstacles.find((obstacle) => obstacle.ahead)?.ahead;
    return ahead ? this.judge(known(this.run.trace.items.get(ahead.work.workId))) : this.onPartner(item);
  }

  /** Its lineage, the descendants of that, and its namesakes. */
  kinOf(item: TracedWork): TracedWork[] {
    const kin = [item.lineage, item.name].flatMap((key) => this.families.get(key) ?? []);
    return [...new Set(kin)].filter((other) => other !== item);
  }

  private judge(other: TracedWork, requiredState?: string): Wait {
    const isParked = other.isOnBoard && this.flow.model.script.parked.has(other.place.id);
    if (isParked || this.unroutable.has(other.id)) return EXCUSED;
    return this.stranded.has(other.id) ? { kind: "behind", other } : { kind: "lost", other, requiredState };
  }

  private onDependencies(unmet: readonly Dependency[]): Wait {
    const { items } = this.run.trace;
    const waits = unmet.map(({ workId, requiredState }) => this.judge(known(items.get(workId)), requiredState));
    return waits.find(({ kind }) => kind === "lost") ?? waits.find(({ kind }) => kind === "behind") ?? EXCUSED;
  }

  /** Work that any other may borrow and gives back on success, but that a setback has kept from coming back. */
  private lostLock({ place }: TracedWork, wanted: readonly Place[]): TracedWork | undefined {
    const { flow } = this;
    if (flow.consumersOf(place).some(joinsKin)) return undefined;
    const givesBack = (home: Place, { routes }: Station): boolean =>
      routes.accepted.some((route) => route.place === home && route.continues !== undefined);
    const homes = wanted.filter(
      (home) =>
        home.workType !== place.workType && [...flow.downstream([home]).stations].some((one) => givesBack(home, one)),
    );
    if (homes.length === 0) return undefined;
    const items = [...this.run.trace.items.values()];
    return homes
      .filter((home) => !items.some((other) => other.isOnBoard && other.place === home))
      .flatMap((home) => items.filter(({ stays }) => stays.some((stay) => stay.place === home)))
      .find(({ place, isOnBoard, lastAction }) => (isOnBoard ? place.type !== "TERMINAL" : !lastAction?.isSuccess));
  }

  private onPartner(item: TracedWork): Wait {
    const wanted = wantedBy(item.place, this.flow);
    // A station that waits for a failure only mends it, so Work that does not fail has not strayed.
    const hoped = wanted.filter(({ type }) => type !== "FAILED");
    const approach = new Approach(hoped.length > 0 ? hoped : wanted, item.place, this.flow);
    const kin = this.kinOf(item);
    const gated = kin.find(({ id, place }) => wanted.includes(place) && this.stranded.get(id)?.reason === "dependency");
    if (gated) return { kind: "behind", other: gated };
    let stray = approach.lostPartner(item, kin);
    // If a stranger took its partner, the fault lies with what the stranger lost.
    const takers = new Set([item]);
    for (let taker = takerOf(stray, item); taker && !takers.has(taker); taker = takerOf(stray, item)) {
      takers.add(taker);
      stray =
        approach.lostPartner(
          taker,
          this.kinOf(taker).filter((other) => other !== item),
        ) ?? stray;
    }
    if (!stray) {
      const lock = this.lostLock(item, hoped);
      return lock ? this.judge(lock) : { kind: "lost", other: undefined };
    }
    const wait = this.judge(stray.item);
    return wait.kind === "lost" ? { ...wait, action: stray.action } : wait;
  }
}
