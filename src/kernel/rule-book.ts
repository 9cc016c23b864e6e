import { known } from "../common/collections";
import { mix } from "../common/hash";
import type { Station } from "../factory/net";
import { countOf } from "../factory/tally";
import { pickOutcome, type Rule, type Script } from "../scenario/script";
import type { FactTable } from "./ledger/journal";
import type { Token } from "./ledger/rows";

export type RuleObstacle = "no-rule" | "rule-exhausted";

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

function cursorKey(rule: Rule, scope: Rule["scope"], station: Station, inputs: readonly Token[]): string {
  const { isParent, names } = cursorSubjects(scope, station, inputs, (slot) => slot);
  return `${rule.index}${scope === "rule" ? "r" : isParent ? "p" : "l"}${names.join()}`;
}

/** Chooses each dispatch's rule and outcome, and keeps the cursors. A cursor that can change nothing is not kept. */
export class RuleBook {
  /** By station: its first rule, if that fits every binding and never runs out. Most do. */
  readonly #sureRules: readonly (Rule | undefined)[];

  constructor(
    private readonly script: Script,
    private readonly cursors: FactTable<number>,
  ) {
    this.#sureRules = script.stationRules.map(([first]) =>
      first?.fits || first?.rule.canRunOut ? undefined : first?.rule,
    );
  }

  /** The first rule that matches a binding, or what stops it. */
  ruleFor(station: Station, inputs: readonly Token[]): Rule | RuleObstacle {
    return this.#sureRules[station.index] ?? this.#findRule(station, inputs);
  }

  #findRule(station: Station, inputs: readonly Token[]): Rule | RuleObstacle {
    for (const { rule, fits, slots } of known(this.script.stationRules[station.index])) {
      if (fits && !slots.some((slot) => fits(known(inputs[slot])))) continue;
      const isExhausted =
        rule.canRunOut && (this.cursors.get(cursorKey(rule, rule.scope, station, inputs)) ?? 0) >= rule.outcomes.length;
      return isExhausted ? "rule-exhausted" : rule;
    }
    return "no-rule";
  }

  /** What stops a binding for want of an outcome. Once something does, it always will. */
  obstacle(station: Station, inputs: readonly Token[]): RuleObstacle | undefined {
    const rule = station.kind === "logical" ? undefined : this.ruleFor(station, inputs);
    return typeof rule === "string" ? rule : undefined;
  }

  /** Work with equal text here meets the same obstacles at this station. */
  likeness(station: Station, token: Token): string {
    const { work } = token;
    const rules = known(this.script.stationRules[station.index]);
    const fitting = rules.filter(({ fits }) => fits?.(token)).map(({ rule }) => rule.index);
    const isCounted = rules.some(({ rule }) => rule.canRunOut && rule.scope !== "rule");
    return `${isCounted ? `${work.rootSlot} ${work.parent?.slot}` : ""}=${fitting.join()}`;
  }

  /** Takes the rule's next outcome. */
  draw(rule: Rule, station: Station, inputs: readonly Token[]): { outcome: number; luck: number } {
    if (!rule.isSequence && !rule.usesLuck) return { outcome: 0, luck: 0 };
    const lineageKey = cursorKey(rule, "lineage", station, inputs);
    const scopeKey = rule.scope === "lineage" ? lineageKey : cursorKey(rule, rule.scope, station, inputs);
    const met = this.#advance(lineageKey);
    const cursor = scopeKey === lineageKey ? met : this.#advance(scopeKey);
    // A schedule without inputs has no lineage, so each firing's luck is its own.
    const isFiring = station.inputs.length === 0;
    const origin = (isFiring ? inputs : lineages(station, inputs)).reduce(
      (sum, { work }) => (sum + work.origin) | 0,
      0,
    );
    const luck = mix(mix(rule.seed, origin), isFiring ? countOf(known(inputs[0]).visits, station.index) : met);
    return { outcome: pickOutcome(rule, cursor, luck), luck };
  }

  #advance(key: string): number {
    const count = this.cursors.get(key) ?? 0;
    this.cursors.set(key, count + 1);
    return count;
  }
}
