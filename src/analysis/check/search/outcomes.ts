import { at, getOrAdd } from "../../../common";
import { cursorSubjects, type RunState } from "../../../kernel";
import {
  type BatchTemplate,
  DEFAULT_DURATION_MS,
  longestMs,
  type Model,
  type Net,
  type Rule,
  type ScenarioOutcome,
  type Station,
  verdictOf,
} from "../../../model";
import { exitName, mayOutlastBreaker } from "../exits";
import type { Flow } from "../flow";
import { batchShapes } from "./batch-shapes";
import { allEmitted } from "./contact";

export type Dispatch = RunState["dispatches"][number];

/** One way for a dispatch to end. */
export interface Outcome {
  /** With no duration, and with a fixed count of all that it emits. */
  readonly fields: ScenarioOutcome;
  readonly exit: string;
  readonly isSuccess: boolean;
  readonly isFailure: boolean;
  /** Whether it uses up a success of its rule's sequence, as one that times out does too. */
  readonly isSpent: boolean;
  /** Which of its rule's successes it stands for, if those differ in what they emit. */
  readonly position?: number;
}

/** The successes that each rule which emits by a sequence has spent, by rule and by the slot that its cursor follows. */
export type Uses = Readonly<Record<string, readonly number[]>>;

export function readsOutput({ net }: Model): boolean {
  return net.stations.some(({ constraints }) =>
    constraints.some((one) => one.reads === "runtime-tags" || (one.kind === "equal" && one.field === ".Payload")),
  );
}

/** Whether it matters which rule a dispatch meets. Every result is tried under any rule. */
export function rulesMatter(model: Model): boolean {
  return readsOutput(model) || allEmitted(model).length > 0;
}

/** A label without a route fails its dispatch. That differs from a plain failure only in that no breaker counts it. */
function unknownLabel(station: Station, net: Net): string[] {
  const { labels } = station.routes;
  if (labels.size === 0 || !mayOutlastBreaker(station, net)) return [];
  let label = "unknown";
  while (labels.has(label)) label += "?";
  return [label];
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

  /** Whether what one Work's dispatch emits depends on how many strangers came before it. */
  get isSequenceShared(): boolean {
    return [...this.sequences.keys()].some((rule) => at(this.model.script.rules, rule).scope === "rule");
  }

  /** The plainest come first. A sequence is dealt out as dispatches start, so one may end before those ahead of it. */
  of(dispatch: Dispatch, running: readonly Dispatch[], uses: Uses): readonly Outcome[] {
    const { station, rule } = dispatch;
    const cursor = this.cursorOf(dispatch);
    const dealt = cursor === "" ? 1 : running.filter((other) => this.cursorOf(other) === cursor).length;
    const positions: number[] = [];
    for (let next = 0; next < (this.sequences.get(rule) ?? 1) && positions.length < dealt; next++)
      if (!uses[cursor]?.includes(next)) positions.push(next);
    return getOrAdd(this.known, `${station} ${rule} ${positions}`, () =>
      positions.flatMap((position, index) =>
        this.list(at(this.flow.net.stations, station), rule, position)
          .filter(({ isSpent }) => isSpent || index === 0)
          .map((outcome) => ({ ...outcome, position })),
      ),
    );
  }

  /** The last of a sequence repeats, and so is never spent. */
  usesAfter({ isSpent, position = 0 }: Outcome, dispatch: Dispatch, uses: Uses): Uses {
    if (!isSpent || position === (this.sequences.get(dispatch.rule) ?? 1) - 1) return uses;
    const cursor = this.cursorOf(dispatch);
    return { ...uses, [cursor]: [...(uses[cursor] ?? []), position].sort((a, b) => a - b) };
  }

  private cursorOf({ station, rule, inputs }: Dispatch): string {
    if (!this.sequences.has(rule)) return "";
    const { scope } = at(this.model.script.rules, rule);
    const { names } = cursorSubjects(scope, at(this.flow.net.stations, station), inputs, (slot) => slot);
    return [rule, ...names].join(" ");
  }

  private outcome(fields: ScenarioOutcome, station: Station): Outcome {
    const { result, label, failure, isOverruled } = verdictOf(fields, station);
    const exit = isOverruled ? "overruled" : exitName({ result, label, failure: failure?.family });
    const isSuccess = result === "accepted";
    return { fields, exit, isSuccess, isSpent: isSuccess, isFailure: result === "failed" };
  }

  private authored(station: Station, rules: readonly Rule[]): Outcome[] {
    return rules
      .flatMap(({ outcomes }) => outcomes)
      .map(({ authored: { result, label, failure, output, feedback, spawn, submit } }) => {
        const fields = Object.entries({ result, label, failure, output, feedback, spawn, submit });
        return this.outcome(Object.fromEntries(fields.filter(([, value]) => value !== undefined)), station);
      });
  }

  /** An outcome that outlasts the deadline fails, but it still sends its `submit`, and has had its turn. */
  private timeouts(station: Station, rule: Rule, position: number): Outcome[] {
    const outcomes = this.authored(station, [rule]);
    const due = this.sequences.has(rule.index) ? outcomes.filter(({ isSuccess }) => isSuccess)[position] : undefined;
    return outcomes.flatMap((one, index) => {
      const { durationMs = DEFAULT_DURATION_MS, duration = durationMs, submit } = at(rule.outcomes, index).authored;
      const isSpent = one === due;
      const matters = isSpent || (submit && !(due && one.isSuccess));
      if (!matters || longestMs(duration) <= (station.deadlineMs ?? Infinity)) return [];
      return { ...this.outcome({ failure: "retryable", ...(submit && { submit }) }, station), isSpent };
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
    const isOutputRead =
      readsOutput(this.model) || (this.areByRule && script.rules.some(({ selector }) => selector.input?.payloadHash));
    const isNew = ({ exit, fields }: Outcome): boolean =>
      !exits.some((other) => other.exit === exit) || fields.submit !== undefined || isOutputRead;
    const unknown = unknownLabel(station, this.flow.net).map((label) => this.outcome({ label }, station));
    const timeouts = this.areByRule ? this.timeouts(station, at(script.rules, index), position) : [];
    const all = [...exits, ...authored.filter((one) => !one.isSuccess && isNew(one)), ...unknown, ...timeouts];
    const counted = all.flatMap((one) =>
      this.shapes(one.fields.spawn, station.maxEmitted).flatMap((spawn) =>
        this.shapes(one.fields.submit).map((submit) => ({
          ...one,
          fields: { ...one.fields, ...(spawn && { spawn }), ...(submit && { submit }) },
        })),
      ),
    );
    return [...new Map(counted.map((one) => [JSON.stringify([one.fields, one.isSpent]), one])).values()];
  }

  private shapes(batch: BatchTemplate | undefined, limit?: number): (BatchTemplate | undefined)[] {
    if (!batch?.works) return [batch];
    const { shapes, isAbridged } = batchShapes(batch, this.mostCopies, limit);
    this.isAbridged ||= isAbridged;
    return shapes;
  }
}
