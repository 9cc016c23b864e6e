import { addTo, at, getOrAdd, hashText, known, type Path } from "../../common";
import type { Net, Station } from "../factory/net";
import { compileDraw, type DrawSeed, isFixed, type Sampler, spanMs, uniform } from "./draws";
import type { AnyScenario, ScenarioChoice, ScenarioOutcome, ScenarioRule, ScenarioSelector } from "./scenario";
import { slotsFor, type WorkTest, workTest } from "./selector";
import { DEFAULT_START_AT, readStartAt } from "./start-at";
import type { Submission } from "./submission";
import { type Verdict, verdictOf } from "./verdict";

export const DEFAULT_DURATION_MS = 60_000;
export const DEFAULT_SEED = "default";

export interface Outcome {
  readonly authored: ScenarioOutcome;
  readonly path: Path;
  readonly durationMs: Sampler;
  readonly tokens: { readonly input: Sampler; readonly output: Sampler } | undefined;
}

export interface Rule {
  readonly index: number;
  /** Undefined for the rule that stands for `unmatched`, which shows no cursor. */
  readonly id: string | undefined;
  readonly selector: ScenarioSelector;
  /** Sets its draws apart from the other rules'. */
  readonly salt: number;
  readonly scope: "lineage" | "parent" | "rule";
  readonly outcomes: readonly Outcome[];
  /** Running totals of the weights, if the outcomes are choices. */
  readonly thresholds: readonly number[] | undefined;
  /** The same for each `visit` that has choices of its own, by its cursor. */
  readonly visitThresholds: ReadonlyMap<number, readonly number[]> | undefined;
  readonly canRunOut: boolean;
  /** Whether the outcome depends on how often the rule has been used. */
  readonly isSequence: boolean;
  /** Whether anything that follows from it depends on luck, the origin of emitted Work included. */
  readonly isDrawn: boolean;
}

/** A rule as it applies at one station. With `fits`, one of the inputs in `slots` must pass it. */
export interface StationRule {
  readonly rule: Rule;
  readonly fits: WorkTest | undefined;
  readonly slots: readonly number[];
}

export interface ArrivalStream {
  readonly firstMs: number;
  readonly count: number;
  readonly gapMs: Sampler;
  readonly path: Path;
  /** `number` counts from 1. */
  submission(number: number): Submission;
}

/** A checked scenario with every default filled in. */
export interface Script {
  readonly startEpochMs: number;
  /** Infinity for `forever`; undefined if schedules are off. */
  readonly untilMs: number | undefined;
  readonly rules: readonly Rule[];
  /** By station index, in the order in which they are tried. */
  readonly stationRules: readonly (readonly StationRule[])[];
  /** The same, for a station that has a `lane`. */
  laneRules(station: Station): readonly StationRule[];
  readonly arrivals: readonly ArrivalStream[];
  readonly parked: ReadonlySet<string>;
  readonly writesAttempts: boolean;
  verdict(station: Station, rule: Rule, outcome: number): Verdict;
}

export function compileOutcome(authored: ScenarioOutcome, path: Path): Outcome {
  const { duration, durationMs = DEFAULT_DURATION_MS, tokens } = authored;
  return {
    authored,
    path,
    durationMs: duration === undefined ? () => durationMs : compileDraw(duration),
    tokens: tokens && { input: compileDraw(tokens.input ?? 0), output: compileDraw(tokens.output ?? 0) },
  };
}

function thresholdsOf(choices: readonly ScenarioChoice[], ofVisit: number | undefined): number[] {
  let total = 0;
  return choices.map(({ weight = 1, visit }) => {
    if (visit === ofVisit) total += weight;
    return total;
  });
}

function compileRule(rule: ScenarioRule, index: number, isUnmatched: boolean): Rule {
  const { selector = {}, choices } = rule;
  const list = choices ?? rule.outcomes ?? [];
  const canRunOut = !choices && rule.exhaustion === "fail";
  const visits = new Set(choices?.flatMap(({ visit }) => visit ?? []));
  return {
    index,
    id: isUnmatched ? undefined : (rule.id ?? `rules[${index}]`),
    selector,
    // Not the index: adding a rule must not change the luck of the others.
    salt: hashText(isUnmatched ? "" : (rule.id ?? JSON.stringify(selector))),
    scope: rule.cursor?.scope ?? "lineage",
    outcomes: list.map((authored, position) =>
      compileOutcome(
        authored,
        isUnmatched ? ["unmatched", "outcome"] : ["rules", index, choices ? "choices" : "outcomes", position],
      ),
    ),
    thresholds: choices && thresholdsOf(choices, undefined),
    visitThresholds:
      choices && visits.size > 0
        ? new Map([...visits].map((visit) => [visit - 1, thresholdsOf(choices, visit)]))
        : undefined,
    canRunOut,
    isSequence: canRunOut || (!choices && list.length > 1),
    isDrawn:
      (choices?.length ?? 0) > 1 ||
      list.some(
        ({ duration = 0, tokens = {}, spawn, submit, output }) =>
          ![duration, ...Object.values(tokens)].every(isFixed) || spawn || submit || output?.includes("request"),
      ),
  };
}

/** The index of the outcome for the use numbered `cursor`, from 0. */
export function pickOutcome(rule: Rule, cursor: number, drawSeed: DrawSeed): number {
  const thresholds = rule.visitThresholds?.get(cursor) ?? rule.thresholds;
  if (!thresholds) return Math.min(cursor, rule.outcomes.length - 1);
  const point = uniform(drawSeed) * at(thresholds, thresholds.length - 1);
  return Math.max(
    0,
    thresholds.findIndex((threshold) => point < threshold),
  );
}

/** A rule at a station that it names or leaves open; undefined if no dispatch there can match it. */
export function appliesAt(station: Station, rule: Rule): StationRule | undefined {
  const { worker, input = {} } = rule.selector;
  if (station.kind === "logical" || (worker !== undefined && !station.isRunBy(worker))) return undefined;
  if (station.kind !== "approval" && rule.outcomes.some(({ authored }) => authored.result === "pending"))
    return undefined;
  const slots = slotsFor(input, station);
  const fits = workTest(input);
  return slots.length === 0 && (input.workType ?? fits) !== undefined ? undefined : { rule, fits, slots };
}

function rulesAt(station: Station, candidates: readonly Rule[]): StationRule[] {
  const applying: StationRule[] = [];
  for (const rule of candidates) {
    const found = appliesAt(station, rule);
    if (!found) continue;
    applying.push(found);
    if (!found.fits) break;
  }
  return applying;
}

function compileArrivals({ arrivals = [] }: AnyScenario): ArrivalStream[] {
  return arrivals.map((arrival, index) => {
    if ("at" in arrival) {
      const path = ["arrivals", index, "submit"];
      return { firstMs: spanMs(arrival.at), count: 1, gapMs: () => 0, path, submission: () => arrival.submit };
    }
    const { work, every, from = 0, count = Infinity } = arrival;
    const named = { ...work, name: work.name ?? work.workType };
    return {
      firstMs: spanMs(from),
      count,
      gapMs: compileDraw(every),
      path: ["arrivals", index, "work"],
      submission: (number) => ({ ...named, name: `${named.name}-${number}` }),
    };
  });
}

export function compileScript(scenario: AnyScenario, net: Net): Script {
  const { unmatched = { behavior: "outcome", outcome: {} }, endWhen } = scenario;
  // A backlog that is timed without the schedules beside it would look quicker than it is.
  const { until = endWhen && net.stations.some(({ schedule }) => schedule) ? "forever" : undefined } = scenario;
  const rules = (scenario.rules ?? []).map((rule, index) => compileRule(rule, index, false));
  if (unmatched.behavior === "outcome") rules.push(compileRule({ outcomes: [unmatched.outcome] }, rules.length, true));
  const byStation = new Map<string | undefined, Rule[]>();
  for (const rule of rules) addTo(byStation, rule.selector.workstation, rule);
  const candidates = ({ name }: Station): Rule[] =>
    [...(byStation.get(name) ?? []), ...(byStation.get(undefined) ?? [])].sort((a, b) => a.index - b.index);
  const verdicts = net.stations.map(() => new Map<unknown, Verdict>());
  const byLane = new Map<string, StationRule[]>();
  return {
    startEpochMs: Number(readStartAt(scenario.startAt ?? DEFAULT_START_AT)),
    untilMs: until === undefined ? undefined : until === "forever" ? Infinity : spanMs(until),
    rules,
    stationRules: net.stations.map((station) => rulesAt(station, candidates(station))),
    laneRules: (station) => getOrAdd(byLane, known(station.lane), () => rulesAt(station, candidates(station))),
    arrivals: compileArrivals(scenario),
    parked: new Set(scenario.parked),
    writesAttempts: scenario.attempts === true,
    verdict(station, rule, index) {
      const outcome = known(rule.outcomes[index]);
      const made = known(verdicts[station.index]);
      let verdict = made.get(outcome);
      if (!verdict) {
        verdict = verdictOf(outcome.authored, station);
        made.set(outcome, verdict);
      }
      return verdict;
    },
  };
}
