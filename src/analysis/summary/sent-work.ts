import { at } from "../../common";
import type { Change, Token } from "../../events";
import type { RunState } from "../../kernel";
import type { Net, Place } from "../../model";

/** The Work that the user sent in. If there was none, the Work that schedules made stands in. */
export interface SentWork {
  readonly count: number;
  /** In a FAILED state, or unroutable. */
  readonly failed: number;
  /** The mean. Unfinished Work counts with its age so far. */
  readonly leadTimeMs: number;
}

/** What has become of one Work so far. */
interface Fate {
  readonly createdMs: number;
  readonly slot: number;
  place: Place;
  /** When it came to rest, or left the board. */
  settledMs: number | undefined;
  /** The Work that a dispatch made of it, if that used it up unfinished. */
  heir: Fate | undefined;
}

/** Follows the Work that comes from outside. Helpers, children and what agents submit are the Factory's own doing. */
export class SentWorkTally {
  /** By slot, for the Work that is followed. */
  readonly #fates: (Fate | undefined)[] = [];
  readonly #sent: Fate[] = [];
  readonly #scheduled: Fate[] = [];

  constructor(
    private readonly net: Net,
    private readonly scope: { readonly warmUpMs: number; readonly parked: ReadonlySet<string> },
  ) {}

  add(changes: readonly Change[], nowMs: number): void {
    let hasEnding: boolean | undefined;
    for (const change of changes) {
      if (change.type === "entered") this.#moved(change.token, nowMs);
      else if (change.type === "left") this.#left(change.token, nowMs);
      else if (change.type === "ended") this.#ended(change, nowMs);
      else if (change.type === "requested" && change.emitter === undefined) {
        // An agent submits as its dispatch ends. After the user's request, only a logical move ends, once it has started.
        hasEnding ??= changes.find(({ type }) => type === "started" || type === "ended")?.type === "ended";
        if (!hasEnding) this.#requested(change, nowMs);
      }
    }
  }

  read({ counters, facts }: RunState): SentWork {
    const unroutable = new Set(facts.unroutable.map(([slot]) => Number(slot)));
    const all = this.#sent.length > 0 ? this.#sent : this.#scheduled;
    const totals = { count: 0, failed: 0, leadTimeMs: 0 };
    for (const first of all) {
      if (first.createdMs < this.scope.warmUpMs) continue;
      let last = first;
      while (last.heir) last = last.heir;
      totals.count++;
      if (last.place.type === "FAILED" || unroutable.has(last.slot)) totals.failed++;
      totals.leadTimeMs += (last.settledMs ?? counters.nowMs) - first.createdMs;
    }
    return { ...totals, leadTimeMs: totals.leadTimeMs / Math.max(1, totals.count) };
  }

  #follow(token: Token, nowMs: number): Fate {
    const { slot } = token.work;
    const place = at(this.net.places, token.place);
    while (this.#fates.length < slot) this.#fates.push(undefined);
    const fate = this.#fates[slot] ?? { createdMs: nowMs, slot, place, settledMs: undefined, heir: undefined };
    this.#fates[slot] = fate;
    this.#moved(token, nowMs);
    return fate;
  }

  #fateOf({ work: { slot } }: Token): Fate | undefined {
    return slot < this.#fates.length ? this.#fates[slot] : undefined;
  }

  #moved(token: Token, nowMs: number): void {
    const fate = this.#fateOf(token);
    if (!fate) return;
    fate.place = at(this.net.places, token.place);
    const rests = fate.place.isFinished || this.scope.parked.has(fate.place.id);
    fate.settledMs = rests ? (fate.settledMs ?? nowMs) : undefined;
  }

  #left(token: Token, nowMs: number): void {
    const fate = this.#fateOf(token);
    if (fate) fate.settledMs ??= nowMs;
  }

  #requested({ tokens }: Change<"requested">, nowMs: number): void {
    for (const token of tokens) (token.work.timer ? this.#scheduled : this.#sent).push(this.#follow(token, nowMs));
  }

  #ended({ dispatch: { inputs, station }, outputs }: Change<"ended">, nowMs: number): void {
    if (at(this.net.stations, station).inputs.length === 0) {
      for (const token of outputs) this.#scheduled.push(this.#follow(token, nowMs));
    }
    for (const input of inputs) {
      const fate = this.#fateOf(input);
      if (!fate || fate.place.isFinished || outputs.some(({ work }) => work.slot === fate.slot)) continue;
      const isNew = ({ work }: Token): boolean => inputs.every((one) => one.work.slot !== work.slot);
      const heir = outputs.find(isNew) ?? outputs[0];
      if (heir) fate.heir = this.#follow(heir, nowMs);
    }
  }
}
