import { known, mix } from "../common";
import type { Token } from "../events";
import {
  countOf,
  type Model,
  pickOutcome,
  type Rule,
  type RuleIndex,
  ruleIndexOf,
  type Script,
  type Station,
} from "../model";
import { type CursorKey, cursorKey } from "./cursor-key";
import type { FactTable } from "./ledger/row-log";

export type RuleObstacle = "no-rule" | "rule-exhausted";

/** What the scenario's rules ask of a station's bindings. What fails once always will. */
export interface RuleDemand {
  /** If set, one of these slots must bring the rule. */
  readonly ruleSlots: readonly number[] | undefined;
  /** Slots that cannot swap their Work with another of the same place, and meet it as before. */
  readonly oddSlots: readonly number[];
  /** False if no binding with this Work in this slot can meet it; with `bringsRule`, none by this Work's own rule. */
  mayBeMetWith(token: Token, slot: number, bringsRule: boolean): boolean;
  readonly isMetBy: (inputs: readonly Token[]) => boolean;
  /** Equal for Work that meets it with the same partners. */
  readonly likenessOf: (token: Token, slot: number) => string;
}

/** One input of each lineage among a station's inputs, in slot order of their roots. Time Work has none. */
function lineages(station: Station, inputs: readonly Token[]): readonly Token[] {
  if (inputs.length === 1 && station.inputs.length === 1) return inputs;
  const byRoot = new Map(inputs.slice(0, station.inputs.length).map((token) => [token.work.rootSlot, token]));
  return [...byRoot.values()].sort((a, b) => a.work.rootSlot - b.work.rootSlot);
}

/** What a rule's cursor counts the uses by; `name` turns a Work's slot and id into the key's text. */
export function cursorSubjects<Name>(
  scope: Rule["scope"],
  station: Station,
  inputs: readonly Token[],
  name: (slot: number, workId: string) => Name,
): { isParent: boolean; names: Name[] } {
  const parent = scope === "parent" && station.inputs.length > 0 ? known(inputs[0]).work.parent : undefined;
  if (parent) return { isParent: true, names: [name(parent.slot, parent.workId)] };
  const roots = scope === "rule" ? [] : lineages(station, inputs);
  return { isParent: false, names: roots.map(({ work }) => name(work.rootSlot, work.rootWorkId)) };
}

function keyFor(rule: Rule, scope: Rule["scope"], station: Station, inputs: readonly Token[]): CursorKey {
  if (scope === "lineage" && station.inputs.length === 1)
    return cursorKey(rule.index, "l", [known(inputs[0]).work.rootSlot]);
  const { isParent, names } = cursorSubjects(scope, station, inputs, (slot) => slot);
  return cursorKey(rule.index, scope === "rule" ? "r" : isParent ? "p" : "l", names);
}

/** Chooses each dispatch's rule and outcome, and keeps the cursors. A cursor that can change nothing is not kept. */
export class RuleBook {
  /** By station, as each is first needed. */
  readonly #indexes: (RuleIndex | undefined)[] = [];

  private readonly script: Script;
  private readonly seed: number;

  constructor(
    { script, seed }: Pick<Model, "script" | "seed">,
    private readonly cursors: FactTable<number, CursorKey>,
  ) {
    this.script = script;
    this.seed = seed;
  }

  /** The first rule that matches a binding, or what stops it. */
  ruleFor(station: Station, inputs: readonly Token[]): Rule | RuleObstacle {
    const rule = this.#index(station).firstForAll(inputs)?.rule;
    if (!rule) return "no-rule";
    return this.#isExhausted(rule, station, inputs) ? "rule-exhausted" : rule;
  }

  /** That a binding has a rule, or also an outcome left in it. Undefined if every binding has, as at most stations. */
  demandAt(station: Station, wanted: "rule" | "outcome"): RuleDemand | undefined {
    if (station.kind === "logical") return undefined;
    const index = this.#index(station);
    const canRunOut = wanted === "outcome" && index.runningOut.size > 0;
    if (index.fallback && !canRunOut) return undefined;
    const isJoin = station.inputs.length > 1;
    const fallback = index.fallback?.rule;
    const canLackRule = !fallback || (fallback.canRunOut && fallback.scope !== "lineage");
    const { selectingSlots } = index;
    // Any slot can bring the fallback, so the first stands for all.
    const ruleSlots = [...new Set(fallback ? [0, ...selectingSlots] : selectingSlots)];
    return {
      ruleSlots: isJoin && selectingSlots.length > 0 && canLackRule ? ruleSlots : undefined,
      oddSlots: canRunOut && index.runningOut.has("parent") ? [0] : [],
      mayBeMetWith: (token, slot, bringsRule) => {
        const own = index.firstFor(token, slot);
        const isOfUse = own && !(canRunOut && this.#isExhaustedFor(own.rule, station, token, slot));
        return isOfUse || (!bringsRule && index.canBeOverruled(own, slot));
      },
      likenessOf: (token, slot) =>
        `${token.work.rootSlot} ${token.work.parent?.slot} ${index.firstFor(token, slot)?.rule.index}`,
      isMetBy: (inputs) => {
        const rule = this.ruleFor(station, inputs);
        return rule !== "no-rule" && (rule !== "rule-exhausted" || !canRunOut);
      },
    };
  }

  #index(station: Station): RuleIndex {
    const { index, lane } = station;
    if (lane !== undefined) return ruleIndexOf(this.script.laneRules(station));
    this.#indexes[index] ??= ruleIndexOf(known(this.script.stationRules[index]));
    return this.#indexes[index];
  }

  #isExhausted(rule: Rule, station: Station, inputs: readonly Token[]): boolean {
    if (!rule.canRunOut) return false;
    return (this.cursors.get(keyFor(rule, rule.scope, station, inputs)) ?? 0) >= rule.outcomes.length;
  }

  /** Whether the rule has run out for this Work, whatever its partners. */
  #isExhaustedFor(rule: Rule, station: Station, token: Token, slot: number): boolean {
    const decidesCursor =
      station.inputs.length === 1 ||
      rule.scope === "rule" ||
      (rule.scope === "parent" && slot === 0 && token.work.parent !== undefined);
    return decidesCursor && this.#isExhausted(rule, station, [token]);
  }

  /** Takes the rule's next outcome. */
  draw(rule: Rule, station: Station, inputs: readonly Token[]): { outcome: number; drawSeed: number } {
    if (!rule.isSequence && !rule.isDrawn) return { outcome: 0, drawSeed: 0 };
    const lineageKey = keyFor(rule, "lineage", station, inputs);
    const scopeKey = rule.scope === "lineage" ? lineageKey : keyFor(rule, rule.scope, station, inputs);
    const met = this.#advance(lineageKey);
    const cursor = scopeKey === lineageKey ? met : this.#advance(scopeKey);
    // A schedule without inputs has no lineage, so each firing's luck is its own.
    const isFiring = station.inputs.length === 0;
    let origin = 0;
    for (const { work } of isFiring ? inputs : lineages(station, inputs)) origin = (origin + work.origin) | 0;
    const drawSeed = mix(
      mix(mix(this.seed, rule.salt), origin),
      isFiring ? countOf(known(inputs[0]).visits, station.index) : met,
    );
    return { outcome: pickOutcome(rule, cursor, drawSeed), drawSeed };
  }

  #advance(key: CursorKey): number {
    const count = this.cursors.get(key) ?? 0;
    this.cursors.set(key, count + 1);
    return count;
  }
}
