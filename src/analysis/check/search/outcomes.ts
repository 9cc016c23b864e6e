import { at, getOrAdd } from "../../../common";
import type { Token } from "../../../events";
import { cursorSubjects } from "../../../kernel";
import {
  type BatchTemplate,
  type Model,
  type Rule,
  type ScenarioOutcome,
  type Station,
  verdictOf,
} from "../../../model";
import { exitName } from "../exits";
import type { Flow } from "../flow";
import { allEmitted } from "./contact";

/** One way for a dispatch to end. */
export interface Outcome {
  /** With no duration, and with a fixed count of all that it emits. */
  readonly fields: ScenarioOutcome;
  readonly exit: string;
  readonly isSuccess: boolean;
  readonly isFailure: boolean;
}

/** How many successes each rule that emits by a sequence has given, by rule and by the slot that its cursor follows. */
export type Uses = Readonly<Record<string, number>>;

const MOST_BATCH_SHAPES = 256;

function readsOutput({ net }: Model): boolean {
  return net.stations.some(({ constraints }) =>
    constraints.some((one) => one.reads === "runtime-tags" || (one.kind === "equal" && one.field === ".Payload")),
  );
}

/** Whether it matters which rule a dispatch meets. Every result is tried under any rule. */
export function rulesMatter(model: Model): boolean {
  return readsOutput(model) || allEmitted(model).length > 0;
}

/** The outcomes that the search tries: every exit, with what the scenario's rules emit. */
export class Outcomes {
  readonly areByRule: boolean;
  /** Whether a batch had too many drawn counts to try them all. */
  isAbridged = false;
  private readonly known = new Map<string, readonly Outcome[]>();
  /** By rule: its successes in order, if they differ in what they emit. */
  private readonly sequences: ReadonlyMap<number, number>;

  constructor(
    private readonly model: Model,
    private readonly mostCopies: number,
    private readonly flow: Flow,
  ) {
    this.areByRule = rulesMatter(model);
    this.sequences = new Map(
      model.net.stations.flatMap((station) =>
        at(model.script.stationRules, station.index).flatMap(({ rule }): [number, number][] => {
          const successes = this.authored(station, [rule]).filter(({ isSuccess }) => isSuccess);
          const emitted = new Set(successes.map(({ fields }) => JSON.stringify({ ...fields, label: 0, result: 0 })));
          return this.areByRule && !rule.thresholds && emitted.size > 1 ? [[rule.index, successes.length]] : [];
        }),
      ),
    );
  }

  /** The plainest come first. */
  of(station: Station, rule: number, inputs: readonly Token[], uses: Uses): readonly Outcome[] {
    const position = uses[this.cursorOf(station, rule, inputs)] ?? 0;
    return getOrAdd(this.known, `${station.index} ${rule} ${position}`, () => this.list(station, rule, position));
  }

  usesAfter({ isSuccess }: Outcome, station: Station, rule: number, inputs: readonly Token[], uses: Uses): Uses {
    const length = this.sequences.get(rule);
    if (!isSuccess || length === undefined) return uses;
    const cursor = this.cursorOf(station, rule, inputs);
    return { ...uses, [cursor]: Math.min((uses[cursor] ?? 0) + 1, length - 1) };
  }

  private cursorOf(station: Station, rule: number, inputs: readonly Token[]): string {
    if (!this.sequences.has(rule)) return "";
    const { names } = cursorSubjects(at(this.model.script.rules, rule).scope, station, inputs, (slot) => slot);
    return [rule, ...names].join(" ");
  }

  private outcome(fields: ScenarioOutcome, station: Station): Outcome {
    const { result, label, failure } = verdictOf(fields, station);
    const exit = exitName({ result, label, failure: failure?.family });
    return { fields, exit, isSuccess: result === "accepted", isFailure: result === "failed" };
  }

  private authored(station: Station, rules: readonly Rule[]): Outcome[] {
    return rules
      .flatMap(({ outcomes }) => outcomes)
      .map(({ authored: { result, label, failure, output, feedback, spawn, submit } }) => {
        const fields = Object.entries({ result, label, failure, output, feedback, spawn, submit });
        return this.outcome(Object.fromEntries(fields.filter(([, value]) => value !== undefined)), station);
      });
  }

  private list(station: Station, index: number, position: number): Outcome[] {
    const { script } = this.model;
    const rules = this.areByRule
      ? [at(script.rules, index)]
      : at(script.stationRules, station.index).map(({ rule }) => rule);
    const authored = this.authored(station, rules);
    const successes = authored.filter(({ isSuccess }) => isSuccess);
    const due = this.sequences.has(index) ? successes.slice(position, position + 1) : successes;
    const { spawn, submit } = due[0]?.fields ?? {};
    const emitting = { ...(spawn && { spawn }), ...(submit && { submit }) };
    const exits = this.flow.exitsOf(station).flatMap(({ name, outcome, isSuccess }) => {
      const named = (list: readonly Outcome[]): Outcome[] => list.filter(({ exit }) => exit === name);
      const own = !isSuccess || !this.areByRule ? [] : named(due).length > 0 ? named(due) : named(successes);
      return own.length > 0 ? own : this.outcome({ ...outcome, ...(isSuccess && emitting) }, station);
    });
    const isNew = ({ exit, fields }: Outcome): boolean =>
      !exits.some((other) => other.exit === exit) || fields.submit !== undefined || readsOutput(this.model);
    const all = [...exits, ...authored.filter((one) => !one.isSuccess && isNew(one))];
    const counted = all.flatMap((one) =>
      this.shapes(one.fields.spawn).flatMap((spawn) =>
        this.shapes(one.fields.submit).map((submit) => ({
          ...one,
          fields: { ...one.fields, ...(spawn && { spawn }), ...(submit && { submit }) },
        })),
      ),
    );
    return [...new Map(counted.map((one) => [JSON.stringify(one.fields), one])).values()];
  }

  /** A batch with each count that its items may have, within the bound. */
  private shapes(batch: BatchTemplate | undefined): (BatchTemplate | undefined)[] {
    if (!batch?.works) return [batch];
    let shapes: BatchTemplate["works"][] = [[]];
    for (const item of batch.works) {
      const { count = 1 } = item;
      const { min, max } = typeof count === "number" ? { min: count, max: count } : count;
      const [least, most] = [Math.min(min, this.mostCopies), Math.min(max, this.mostCopies)];
      const copies = Array.from({ length: most - least + 1 }, (_, more) => least + more).map((n) =>
        // A plain count of 1 would not number the name.
        count === 1 ? item : { ...item, count: n === 1 && !item.name?.includes("{n}") ? { min: 1, max: 1 } : n },
      );
      shapes = shapes.flatMap((works) => copies.map((copy) => [...works, copy]));
      this.isAbridged ||= shapes.splice(MOST_BATCH_SHAPES).length > 0;
    }
    return shapes.map((works) => ({ ...batch, works }));
  }
}
