import { hostedOrder } from "../../schedulers";
import { at, getOrAdd, known, spanText } from "../common";
import type { Dependency, Token } from "../events";
import { type Constraint, describeQuota, impossibleClaimsOf, type Net, type Place, type Station } from "../model";
import { Binder } from "./binding/binder";
import type { BindableWork } from "./binding/matcher";
import type { Blockage, Obstacle } from "./blockage";
import type { TrackedWork } from "./board";
import type { BlockedReason, BlockedWork } from "./board-views";
import type { RuleObstacle } from "./rule-book";
import type { World } from "./world";

type Cause = Omit<Obstacle, "station">;

/** In the order in which a binding meets them. */
const STAGES: readonly BlockedReason[] = [
  "dependency",
  "partner",
  "guard",
  "no-rule",
  "rule-exhausted",
  "capacity",
  "quota",
  "calendar",
];
const MOST_NAMED = 3;

function placesOf({ inputs }: Station, slots: readonly number[]): Place[] {
  return [...new Set(slots.map((slot) => at(inputs, slot)))];
}

/** The equalities that bear on some slots. One that stands on a slot says most of it, so then the others are left out. */
function tiesOf({ constraints }: Station, slots: readonly number[]): Constraint[] {
  const ties = constraints.filter((tie) => tie.kind === "equal").filter((tie) => tie.slots.length > 1);
  return slots.flatMap((slot) => {
    const own = ties.filter((tie) => tie.slots[0] === slot);
    return own.length > 0 ? own : ties.filter((tie) => tie.slots.includes(slot));
  });
}

function described(constraints: readonly Constraint[]): string {
  return [...new Set(constraints.map(({ describe }) => describe))].join(" and ");
}

/** Asks the kernel's own indexes why each Work does not start. */
class Diagnosis {
  /** By place: the waiting Work whose dependencies hold. */
  readonly #eligible: number[];
  readonly #waiting: number[];
  /** The board under the guards alone, and under rules that never run out. Each is made when it is first needed. */
  readonly #lenient = new Map<"guards" | "rule", { binder: Binder; works: Map<TrackedWork, BindableWork> }>();

  /** By station, slot and key: the values of the Work that could go in there. */
  readonly #values = new Map<string, ReadonlySet<string | undefined>>();

  constructor(private readonly world: World) {
    this.#eligible = world.model.net.places.map(() => 0);
    this.#waiting = [...this.#eligible];
    for (const { isWaiting, isEligible, token } of world.board.works()) {
      if (isWaiting) this.#waiting[token.place] = at(this.#waiting, token.place) + 1;
      if (isWaiting && isEligible) this.#eligible[token.place] = at(this.#eligible, token.place) + 1;
    }
  }

  explain(tracked: TrackedWork): Blockage | undefined {
    const { board, binder, model } = this.world;
    const { token, dispatch } = tracked;
    if (dispatch) {
      if (dispatch.dueMs !== undefined) return undefined;
      const text = `waits for a decision on ${model.ids.of("approval", dispatch.number)}`;
      const reason = "approval";
      return { token, reason, obstacles: [{ station: this.world.station(dispatch.station), reason, text }] };
    }
    if (board.placeOf(token).isFinished) return undefined;
    const furthest = new Map<Station, Obstacle>();
    const stage = ({ reason }: Cause): number => STAGES.indexOf(reason);
    for (const { station, slot } of binder.consumersOf(token.place)) {
      for (const lane of binder.lanesFor(station, tracked, slot)) {
        const cause = this.#obstacle(tracked, lane, slot);
        if (!cause) return undefined;
        const other = furthest.get(station);
        if (!other || stage(cause) > stage(other)) furthest.set(station, { station, ...cause });
      }
    }
    const isMove = ({ station }: Obstacle): number => Number(station.kind === "logical");
    const obstacles = [...furthest.values()].sort((a, b) => isMove(a) - isMove(b));
    return { token, reason: STAGES[Math.max(-1, ...obstacles.map(stage))] ?? "no-consumer", obstacles };
  }

  #obstacle(tracked: TrackedWork, station: Station, slot: number): Cause | undefined {
    const { binder, gates, counters } = this.world;
    if (!tracked.isEligible && station.isGated) return this.#dependencies(tracked.token);
    const lacking = this.#lackingSlots(tracked.token, station, slot);
    const partner = this.#missingPartner(station, lacking);
    if (partner) return { reason: "partner", text: partner, lacking: placesOf(station, lacking) };
    const matcher = binder.matcherOf(station);
    const alone = matcher.unmetAlone(tracked.token, slot);
    const ahead = alone ? undefined : matcher.parentAheadOf(tracked.token, slot);
    if (ahead) {
      const text = `waits its turn behind ${ahead.work.name}, an older parent whose children are not complete`;
      return { reason: "guard", text, ahead };
    }
    const stop = alone ? "guard" : this.#bindingObstacle(tracked, station, slot);
    if (stop === "guard") {
      const others = station.constraints.filter(
        (constraint) => constraint.kind !== "filter" || constraint.slot !== slot,
      );
      // Work with arguments of its own has them in the words too.
      const unmet = alone && at(station.constraints, matcher.guards.station.constraints.indexOf(alone));
      const ties = tiesOf(station, lacking);
      const text = `needs ${described(unmet ? [unmet] : ties.length > 0 ? ties : others)}`;
      return { reason: "guard", text, lacking: placesOf(station, lacking) };
    }
    const pausedUntilMs = gates.pausedUntilMs(station);
    const wait = this.#wait(station);
    if (pausedUntilMs > counters.nowMs && wait?.reason !== "quota") {
      return {
        reason: "guard",
        text: `${at(station.throttles, 0).name} is throttled until ${spanText(pausedUntilMs)}`,
      };
    }
    if (stop)
      return {
        reason: stop,
        text: stop === "no-rule" ? "no rule of the scenario matches" : "its rule has run out of outcomes",
      };
    const claim = gates.unmetClaim(station);
    // A claim that can never fit is no mere wait.
    if (!claim || (wait && impossibleClaimsOf(station).length === 0)) return wait;
    const { units, pool } = claim;
    const supply =
      units > pool.capacity
        ? `which holds only ${pool.capacity}`
        : `of which ${pool.capacity - gates.used(claim)} of ${pool.capacity} are free`;
    return { reason: "capacity", text: `needs ${units} of ${pool.name}, ${supply}` };
  }

  /** A quota's window, or the working hours. */
  #wait(station: Station): Cause | undefined {
    const { gates, counters, model } = this.world;
    const { nowMs } = counters;
    const held = gates.quotas.holding(station, nowMs);
    if (held)
      return {
        reason: "quota",
        text: `${describeQuota(held.quota, station)} is used up until ${spanText(held.endMs)}`,
      };
    const openMs = gates.inHoursFromMs(station, nowMs);
    if (openMs === nowMs) return undefined;
    const epochMs = model.script.startEpochMs + nowMs;
    const closed = station.calendars.filter(({ opensAtMs }) => openMs === Infinity || opensAtMs(epochMs) > epochMs);
    const hours = `the working hours of ${closed.map(({ name }) => name).join(" and ")}`;
    const text = openMs === Infinity ? `${hours} never meet` : `is outside ${hours} until ${spanText(openMs)}`;
    return { reason: "calendar", text };
  }

  /** What stops the binding that gets furthest with this Work in this slot. */
  #bindingObstacle(tracked: TrackedWork, station: Station, slot: number): "guard" | RuleObstacle | undefined {
    const matcher = this.world.binder.matcherOf(station);
    if (matcher.hasBindingWith(tracked, slot)) return undefined;
    if (!matcher.demand || !this.#bindsUnder("guards", tracked, station, slot)) return "guard";
    return this.#bindsUnder("rule", tracked, station, slot) ? "rule-exhausted" : "no-rule";
  }

  #bindsUnder(wanted: "guards" | "rule", tracked: TrackedWork, station: Station, slot: number): boolean {
    const { board, families, model, rules } = this.world;
    if (!this.#lenient.has(wanted)) {
      const works = new Map<TrackedWork, BindableWork>();
      const binder = new Binder(
        model.net,
        families,
        (asked) => (wanted === "rule" ? rules.demandAt(asked, wanted) : undefined),
        hostedOrder,
        () => works.values(),
      );
      for (const other of board.works()) {
        const work = {
          token: other.token,
          isWaiting: other.isWaiting,
          isEligible: other.isEligible,
          offers: undefined,
        };
        works.set(other, work);
        binder.reoffer(work);
      }
      this.#lenient.set(wanted, { binder, works });
    }
    const { binder, works } = known(this.#lenient.get(wanted));
    return binder.matcherOf(station).hasBindingWith(known(works.get(tracked)), slot);
  }

  /** Only words: whether they hold is for `dependencyEligibility` to say. */
  #dependencies({ work }: Token): Cause {
    const { board } = this.world;
    const stateOf = ({ id }: Dependency): string | undefined => {
      const target = board.workAt(id);
      return target?.isWaiting ? board.placeOf(target.token).state : undefined;
    };
    const unmet = known(work.dependsOn).filter((one) => stateOf(one) !== one.requiredState);
    const named = unmet.slice(0, MOST_NAMED).map((one) => {
      const state = stateOf(one);
      const where = state !== undefined ? `is in ${state}` : board.workAt(one.id) ? "is running" : "has left the board";
      return `${one.name} to be in ${one.requiredState} (it ${where})`;
    });
    const more = unmet.length > MOST_NAMED ? ` and ${unmet.length - MOST_NAMED} more` : "";
    return { reason: "dependency", text: `waits for ${named.join(", ")}${more}`, unmet };
  }

  #isShort(station: Station, place: Place): boolean {
    const needed = station.inputs.filter((other) => other === place).length;
    return at(station.isGated ? this.#eligible : this.#waiting, place.index) < needed;
  }

  /** The slots that have too little Work, or none that agrees with this Work where a guard compares the two. */
  #lackingSlots(token: Token, station: Station, own: number): number[] {
    const { keys } = this.world.binder.matcherOf(station).guards;
    const disagrees = (place: Place, slot: number): boolean =>
      keys.some(({ slots, keyOf }, key) => {
        if (slot === own || !slots.includes(own) || !slots.includes(slot)) return false;
        const values = getOrAdd(this.#values, `${station.index} ${slot} ${key}`, () => {
          const there = this.world.board
            .works()
            .filter((other) => other.isWaiting && other.token.place === place.index);
          return new Set(
            there.flatMap((other) => (other.isEligible || !station.isGated ? [keyOf(other.token, slot)] : [])),
          );
        });
        return !values.has(keyOf(token, own));
      });
    return station.inputs.flatMap((place, slot) =>
      this.#isShort(station, place) || disagrees(place, slot) ? slot : [],
    );
  }

  #missingPartner(station: Station, lacking: readonly number[]): string | undefined {
    const { gates, counters, model } = this.world;
    const places = placesOf(station, lacking);
    if (places.some((place) => this.#isShort(station, place))) {
      const ties = described(tiesOf(station, lacking));
      return `waits for a partner in ${places.map(({ id }) => id).join(" and in ")}${ties && ` (it needs ${ties})`}`;
    }
    if (!station.schedule || gates.dueFiring(station, counters.nowMs)) return undefined;
    if (model.script.untilMs === undefined) return "runs on a schedule, and schedules are off without an until";
    return station.schedule.kind === "controller"
      ? "stays here as the controller of its schedule"
      : "waits for its schedule to fire";
  }
}

/** Why each unfinished Work waits. It asks the indexes that start Work, so that no rule is written twice. */
export function blockagesOf(world: World): Blockage[] {
  const diagnosis = new Diagnosis(world);
  return world.board.works().flatMap((tracked) => diagnosis.explain(tracked) ?? []);
}

export function blockedView({ token: { work, place }, reason, obstacles }: Blockage, net: Net): BlockedWork {
  const { id, workType, state } = at(net.places, place);
  const detail =
    obstacles.map(({ station, text }) => `${station.name}: ${text}`).join("; ") ||
    `no workstation takes Work from ${id}`;
  return Object.freeze({ workId: work.workId, name: work.name, workType: workType.name, state, reason, detail });
}
