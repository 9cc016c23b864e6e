import { of } from "rxjs";
import { at, known } from "../common/collections";
import { spanText } from "../common/duration";
import type { Station } from "../factory/net";
import type { Contender } from "./binding/binder";
import type { Line } from "./binding/line";
import type { Cell } from "./board";
import { Kernel } from "./kernel";
import type { StoredState, Token } from "./ledger/rows";
import type { Model } from "./model";
import { pipeline } from "./pipeline";
import type { BlockedReason, BlockedWork } from "./step";
import type { World } from "./world";

interface Obstacle {
  readonly reason: BlockedReason;
  readonly text: string;
}

/** In the order in which a binding meets them. */
const STAGES: readonly BlockedReason[] = ["dependency", "partner", "guard", "no-rule", "rule-exhausted", "capacity"];
const MOST_NAMED = 3;

/** Asks the kernel's own indexes why each Work does not start. */
class Diagnosis {
  /** By place: the waiting Work whose dependencies hold. */
  readonly #eligible: number[];
  readonly #waiting: number[];
  readonly #shortlists = new Map<Line, Token[]>();

  constructor(private readonly world: World) {
    this.#eligible = world.model.net.places.map(() => 0);
    this.#waiting = [...this.#eligible];
    for (const { isWaiting, isEligible, token } of world.board.cells()) {
      if (isWaiting) this.#waiting[token.place] = at(this.#waiting, token.place) + 1;
      if (isWaiting && isEligible) this.#eligible[token.place] = at(this.#eligible, token.place) + 1;
    }
  }

  explain(cell: Cell): Obstacle | undefined {
    const { board, binder, model } = this.world;
    const place = board.placeOf(cell.token);
    if (cell.dispatch) {
      const { dueMs, number, station } = cell.dispatch;
      const text = `${this.world.station(station).name}: waits for a decision on ${model.ids.of("approval", number)}`;
      return dueMs === undefined ? { reason: "approval", text } : undefined;
    }
    if (place.isFinished) return undefined;
    const furthest = new Map<Station, Obstacle>();
    const stage = ({ reason }: Obstacle): number => STAGES.indexOf(reason);
    for (const { contender, slot } of at(binder.consumers, place.index)) {
      const obstacle = this.#obstacle(cell, contender, slot);
      if (!obstacle) return undefined;
      const other = furthest.get(contender.station);
      if (!other || stage(obstacle) > stage(other)) furthest.set(contender.station, obstacle);
    }
    if (furthest.size === 0) return { reason: "no-consumer", text: `no workstation takes Work from ${place.id}` };
    const listed = [...furthest].sort(([a], [b]) => Number(a.kind === "logical") - Number(b.kind === "logical"));
    return {
      reason: at(STAGES, Math.max(...listed.map(([, obstacle]) => stage(obstacle)))),
      text: listed.map(([{ name }, { text }]) => `${name}: ${text}`).join("; "),
    };
  }

  #obstacle(cell: Cell, { station, matcher }: Contender, slot: number): Obstacle | undefined {
    const { gates, head } = this.world;
    if (!cell.isEligible && station.isGated) return { reason: "dependency", text: this.#dependencies(cell.token) };
    const partner = this.#missingPartner(station);
    if (partner) return { reason: "partner", text: partner };
    const stop = matcher.obstacleFor(cell.token, slot, this.#shortlists);
    if (stop === "guard") {
      const alone = matcher.plan.unmetAlone(cell.token, slot);
      const others = station.constraints.filter(
        (constraint) => constraint.kind !== "filter" || constraint.slot !== slot,
      );
      return {
        reason: "guard",
        text: `needs ${[...new Set((alone ? [alone] : others).map(({ describe }) => describe))].join(" and ")}`,
      };
    }
    const pausedUntilMs = gates.pausedUntilMs(station);
    if (pausedUntilMs > head.nowMs) {
      return { reason: "guard", text: `${at(station.lanes, 0).name} is throttled until ${spanText(pausedUntilMs)}` };
    }
    if (stop)
      return {
        reason: stop,
        text: stop === "no-rule" ? "no rule of the scenario matches" : "its rule has run out of outcomes",
      };
    const claim = gates.unmetClaim(station);
    if (!claim) return undefined;
    const { units, pool } = claim;
    const supply =
      units > pool.capacity
        ? `which holds only ${pool.capacity}`
        : `of which ${pool.capacity - gates.used(claim)} of ${pool.capacity} are free`;
    return { reason: "capacity", text: `needs ${units} of ${pool.name}, ${supply}` };
  }

  /** Only words: whether they hold is for `dependencyEligibility` to say. */
  #dependencies({ work }: Token): string {
    const { board } = this.world;
    const unmet = known(work.dependsOn).flatMap(({ id, name, requiredState }) => {
      const target = board.cell(id);
      const state = target && board.placeOf(target.token).state;
      if (target?.isWaiting && state === requiredState) return [];
      return [
        `${name} to be in ${requiredState} (it ${!target ? "has left the board" : target.isWaiting ? `is in ${state}` : "is running"})`,
      ];
    });
    const more = unmet.length > MOST_NAMED ? ` and ${unmet.length - MOST_NAMED} more` : "";
    return `waits for ${unmet.slice(0, MOST_NAMED).join(", ")}${more}`;
  }

  #missingPartner(station: Station): string | undefined {
    const { gates, head, model } = this.world;
    const lacking = station.inputs.find(
      (place) =>
        at(station.isGated ? this.#eligible : this.#waiting, place.index) <
        station.inputs.filter((other) => other === place).length,
    );
    if (lacking) {
      const match = station.constraints.find(
        (constraint) => constraint.kind === "equal" && constraint.slots.length > 1,
      );
      return `waits for a partner in ${lacking.id}${match ? ` (it needs ${match.describe})` : ""}`;
    }
    if (!station.schedule || gates.dueFiring(station, head.nowMs)) return undefined;
    if (model.script.untilMs === undefined) return "runs on a schedule, and schedules are off without an until";
    return station.schedule.kind === "controller"
      ? "stays here as the controller of its schedule"
      : "waits for its schedule to fire";
  }
}

/** Why each unfinished Work of a committed board waits. It rebuilds a kernel, so that no rule is written twice. */
export function blockedWork(model: Model, state: StoredState): BlockedWork[] {
  const kernel = new Kernel(model, {}, state);
  of({ type: "resume", atMs: state.head.nowMs } as const)
    .pipe(pipeline(kernel))
    .subscribe();
  const { board } = kernel.world;
  const diagnosis = new Diagnosis(kernel.world);
  return board.cells().flatMap((cell) => {
    const obstacle = diagnosis.explain(cell);
    if (!obstacle) return [];
    const { workId, name } = cell.token.work;
    const { workType, state: stateName } = board.placeOf(cell.token);
    return Object.freeze({
      workId,
      name,
      workType: workType.name,
      state: stateName,
      reason: obstacle.reason,
      detail: obstacle.text,
    });
  });
}
