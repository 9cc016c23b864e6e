import { at } from "../../common";
import type { Change, Token } from "../../events";
import type { RunState } from "../../kernel";
import type { Net, Place } from "../../model";

/** The Work that the user sent in. If there was none, the Work that schedules made stands in. */
export interface SentWork {
  readonly count: number;
  /** In a FAILED state, or unroutable. */
  readonly failed: number;
  /** The mean time until it, and all that came of it, was at rest. What is not counts with its age so far. */
  readonly leadTimeMs: number;
}

/** One Work from outside. */
interface Root {
  readonly createdMs: number;
  readonly fate: Fate;
  endMs: number;
}

/** What has become of one Work so far. */
interface Fate {
  readonly slot: number;
  place: Place;
  /** When it came to rest, or left the board. */
  settledMs: number | undefined;
  /** The Work that a dispatch made of it, if that used it up unfinished. */
  heir: Fate | undefined;
  root: Root | undefined;
}

/** Follows the Work that comes from outside. Helpers, children and what agents submit are the Factory's own doing. */
export class SentWorkTally {
  /** By slot. */
  readonly #fates: (Fate | undefined)[] = [];
  readonly #sent: Root[] = [];
  readonly #scheduled: Root[] = [];
  /** New Work comes on the board before the change that tells where it is from. */
  #unclaimed: Fate[] = [];

  constructor(
    private readonly net: Net,
    private readonly scope: { readonly warmUpMs: number; readonly parked: ReadonlySet<string> },
  ) {}

  add(changes: readonly Change[], nowMs: number): void {
    let hasEnding: boolean | undefined;
    for (const change of changes) {
      if (change.type === "entered") this.#entered(change.token, nowMs);
      else if (change.type === "left") this.#fateOf(change.token).settledMs ??= nowMs;
      else if (change.type === "ended") this.#ended(change, nowMs);
      else if (change.type === "requested" && change.emitter === undefined) {
        // An agent submits as its dispatch ends. After the user's request only a logical move ends, and it starts first.
        hasEnding ??= changes.find(({ type }) => type === "started" || type === "ended")?.type === "ended";
        if (!hasEnding) this.#root(change.tokens, change.tokens[0]?.work.timer ? this.#scheduled : this.#sent, nowMs);
      }
    }
  }

  read({ counters, facts }: RunState): SentWork {
    const unroutable = new Set(facts.unroutable.map(([slot]) => Number(slot)));
    for (const fate of this.#fates) {
      if (fate?.root) fate.root.endMs = Math.max(fate.root.endMs, fate.settledMs ?? counters.nowMs);
    }
    const totals = { count: 0, failed: 0, leadTimeMs: 0 };
    for (const { createdMs, endMs, fate } of this.#sent.length > 0 ? this.#sent : this.#scheduled) {
      if (createdMs < this.scope.warmUpMs) continue;
      let last = fate;
      while (last.heir) last = last.heir;
      totals.count++;
      if (last.place.type === "FAILED" || unroutable.has(last.slot)) totals.failed++;
      totals.leadTimeMs += endMs - createdMs;
    }
    return { ...totals, leadTimeMs: totals.leadTimeMs / Math.max(1, totals.count) };
  }

  #fateOf({ work: { slot }, place }: Token): Fate {
    while (this.#fates.length <= slot) this.#fates.push(undefined);
    let fate = this.#fates[slot];
    if (!fate) {
      fate = { slot, place: at(this.net.places, place), settledMs: undefined, heir: undefined, root: undefined };
      this.#fates[slot] = fate;
      this.#unclaimed.push(fate);
    }
    return fate;
  }

  #entered(token: Token, nowMs: number): void {
    const fate = this.#fateOf(token);
    const { parked } = this.scope;
    fate.place = at(this.net.places, token.place);
    const rests = fate.place.isFinished || (parked.size > 0 && parked.has(fate.place.id));
    fate.settledMs = rests ? (fate.settledMs ?? nowMs) : undefined;
  }

  #root(tokens: readonly Token[], roots: Root[], nowMs: number): void {
    for (const token of tokens) {
      const fate = this.#fateOf(token);
      fate.root = { createdMs: nowMs, fate, endMs: nowMs };
      roots.push(fate.root);
    }
  }

  #ended({ dispatch: { inputs, station }, outputs }: Change<"ended">, nowMs: number): void {
    const consumedCount = at(this.net.stations, station).inputs.length;
    if (consumedCount === 0) this.#root(outputs, this.#scheduled, nowMs);
    let root = consumedCount === 0 && outputs[0] ? this.#fateOf(outputs[0]).root : undefined;
    for (let index = 0; index < consumedCount; index++) {
      const fate = this.#fateOf(at(inputs, index));
      // Of several, the youngest: an older one is likelier to be a fixture that many dispatches share.
      if (fate.root && fate.root.createdMs > (root?.createdMs ?? -1)) root = fate.root;
      if (fate.settledMs !== undefined && !fate.place.isFinished) this.#bequeath(fate, inputs, outputs);
    }
    if (this.#unclaimed.length === 0) return;
    for (const fate of this.#unclaimed) fate.root ??= root;
    this.#unclaimed = [];
  }

  #bequeath(fate: Fate, inputs: readonly Token[], outputs: readonly Token[]): void {
    if (outputs.some(({ work }) => work.slot === fate.slot)) return;
    const heir = outputs.find(({ work }) => inputs.every((input) => input.work.slot !== work.slot)) ?? outputs[0];
    fate.heir = heir && this.#fateOf(heir);
  }
}
