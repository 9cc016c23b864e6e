import { known } from "../../common/collections";
import type { Kin } from "../../factory/guards/guard";
import type { Station } from "../../factory/net";
import type { Token } from "../ledger/rows";
import { Queue } from "../queue";
import type { RuleBook, RuleObstacle } from "../rule-book";
import { type Binding, better, bindingOf, compareBindings } from "./binding";
import { JoinPlan } from "./join-plan";
import { Line, type Offer } from "./line";
import { bestByRank, bestThatRuns, shortlist, walkBindings } from "./search";

/** The offers under one join key. Slots that are not keyed share the station's lines. */
interface Group {
  readonly lines: (Line | undefined)[];
  /** Its entry among the ranked groups, while that is up to date. */
  ranking: Ranking | undefined;
}

interface Ranking {
  readonly binding: Binding;
  readonly group: Group;
  isLive: boolean;
}

const NO_INPUTS = bindingOf([]);

function isComplete(lines: readonly (Line | undefined)[]): lines is readonly Line[] {
  return lines.every((line) => line !== undefined && line.size > 0);
}

/** One station's offers, and the best binding among them that its guards and the scenario's rules let run. */
export class Matcher {
  readonly plan: JoinPlan;
  readonly #sharedLines: readonly (Line | undefined)[];
  readonly #hasKeys: boolean;
  readonly #isFullyKeyed: boolean;
  readonly #groups = new Map<string, Group>();
  /** Groups with an offer in every keyed slot and no ranking. With shared slots no ranking lasts, so they stay here. */
  readonly #unranked = new Set<Group>();
  readonly #ranked = new Queue<Ranking>((a, b) => compareBindings(a.binding, b.binding));
  #best: Binding | undefined;
  #isStale = true;

  constructor(
    readonly station: Station,
    kin: Kin,
    private readonly rules: RuleBook,
  ) {
    this.plan = new JoinPlan(station, kin);
    this.#sharedLines = this.plan.isKeyed.map((isKeyed) => (isKeyed ? undefined : new Line(station.inputs.length > 1)));
    this.#hasKeys = this.plan.isKeyed.includes(true);
    this.#isFullyKeyed = this.#hasKeys && !this.plan.isKeyed.includes(false);
  }

  /** Undefined if a guard turns this Work down by itself. */
  offer(token: Token, slot: number, next: Offer | undefined): Offer | undefined {
    if (this.plan.unmetAlone(token, slot)) return undefined;
    const key = this.plan.keyOf(token, slot);
    const line = key === undefined ? known(this.#sharedLines[slot]) : this.#keyedLine(key, slot);
    const offer = { token, matcher: this, line, key, isLive: true, next };
    line.add(offer);
    this.#noteChange(key);
    return offer;
  }

  withdraw(offer: Offer): void {
    if (!offer.isLive) return;
    offer.line.remove(offer);
    this.#noteChange(offer.key);
  }

  best(): Binding | undefined {
    // Another dispatch may have used up the rule since.
    if (this.#isStale || (this.#best && this.rules.obstacle(this.station, this.#best.inputs))) {
      this.#best = this.#findBest();
      this.#isStale = false;
    }
    return this.#best;
  }

  /** What stops the binding that gets furthest with this Work in this slot. `shortlists` is the caller's cache. */
  obstacleFor(token: Token, slot: number, shortlists: Map<Line, Token[]>): "guard" | RuleObstacle | undefined {
    if (this.plan.unmetAlone(token, slot)) return "guard";
    const key = this.plan.keyOf(token, slot);
    const groups =
      key !== undefined
        ? [this.#groups.get(key)]
        : this.#hasKeys
          ? this.#groups.values()
          : [{ lines: this.#sharedLines }];
    let furthest: "guard" | RuleObstacle | undefined = "guard";
    const visit = (inputs: readonly Token[]): boolean => {
      if (!this.plan.residueHolds(inputs)) return false;
      const obstacle = this.rules.obstacle(this.station, inputs);
      if (obstacle !== "no-rule" || furthest === "guard") furthest = obstacle;
      return obstacle === undefined;
    };
    for (const group of groups) {
      const candidates = (group?.lines ?? []).map((line, other) => {
        if (other === slot || !line) return other === slot ? [token] : [];
        if (!shortlists.has(line)) shortlists.set(line, this.#shortlist(line));
        return shortlists.get(line) ?? [];
      });
      if (group && candidates.every(({ length }) => length > 0))
        walkBindings(candidates, this.plan, visit, { pinned: slot });
      if (furthest === undefined) break;
    }
    return furthest;
  }

  #keyedLine(key: string, slot: number): Line {
    let group = this.#groups.get(key);
    if (!group) {
      group = { lines: [...this.#sharedLines], ranking: undefined };
      this.#groups.set(key, group);
    }
    group.lines[slot] ??= new Line(true);
    return group.lines[slot];
  }

  #noteChange(key: string | undefined): void {
    this.#isStale = true;
    const group = key === undefined ? undefined : this.#groups.get(key);
    if (key === undefined || !group) return;
    this.#dropRanking(group);
    let filled = 0;
    let keyed = 0;
    for (let slot = 0; slot < group.lines.length; slot++) {
      if (!this.plan.isKeyed[slot]) continue;
      keyed += 1;
      if (group.lines[slot]?.size) filled += 1;
    }
    if (filled === keyed) this.#unranked.add(group);
    else this.#unranked.delete(group);
    if (filled === 0) this.#groups.delete(key);
  }

  #dropRanking(group: Group): void {
    if (!group.ranking) return;
    group.ranking.isLive = false;
    group.ranking = undefined;
    this.#ranked.noteRemoval();
  }

  #findBest(): Binding | undefined {
    const { inputs } = this.station;
    if (inputs.length === 0) return this.rules.obstacle(this.station, []) ? undefined : NO_INPUTS;
    if (inputs.length === 1) return this.#bestAlone(known(this.#sharedLines[0]));
    if (this.#isFullyKeyed) return this.#bestRanked();
    if (this.#sharedLines.some((line) => line?.size === 0)) return undefined;
    if (!this.#hasKeys) return this.#bestAmong(this.#sharedLines);
    let best: Binding | undefined;
    for (const { lines } of this.#unranked) best = better(best, this.#bestAmong(lines));
    return best;
  }

  #bestAlone(line: Line): Binding | undefined {
    for (let offer = line.ranked.peek(); offer; offer = line.ranked.peek()) {
      const inputs = [offer.token];
      if (!this.rules.obstacle(this.station, inputs)) return bindingOf(inputs);
      line.remove(offer);
    }
    return undefined;
  }

  #bestRanked(): Binding | undefined {
    for (const group of this.#unranked) this.#rank(group);
    this.#unranked.clear();
    let first = this.#ranked.peek();
    for (; first && this.rules.obstacle(this.station, first.binding.inputs); first = this.#ranked.peek()) {
      this.#dropRanking(first.group);
      this.#rank(first.group);
    }
    return first?.binding;
  }

  #rank(group: Group): void {
    const binding = this.#bestAmong(group.lines);
    group.ranking = binding && { binding, group, isLive: true };
    if (group.ranking) this.#ranked.push(group.ranking);
  }

  #bestAmong(lines: readonly (Line | undefined)[]): Binding | undefined {
    if (!isComplete(lines)) return undefined;
    const canRun = (inputs: readonly Token[]): boolean =>
      this.plan.residueHolds(inputs) && !this.rules.obstacle(this.station, inputs);
    if (!this.plan.hasRivalSlots) {
      const byRank = bestByRank(lines, this.plan);
      if (!byRank || canRun(byRank.inputs)) return byRank;
    }
    return bestThatRuns(
      lines.map((line) => this.#shortlist(line)),
      this.plan,
      canRun,
    );
  }

  #shortlist(line: Line): Token[] {
    const likeness = this.plan.hasResidue ? undefined : (token: Token) => this.rules.likeness(this.station, token);
    return shortlist(line, this.station.inputs.length, likeness);
  }
}
