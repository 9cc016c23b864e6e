import { addTo, at, getOwn, known, spanText } from "../../../common";
import {
  DEFAULT_SEED,
  type Rule,
  resultOf,
  type ScenarioOutcome,
  type ScenarioRule,
  type ScenarioV2,
  type Station,
  verdictOf,
  widerSelectors,
} from "../../../model";
import { type Exit, exitName } from "../exits";
import type { Flow } from "../flow";
import { madeUpWork } from "./made-up-work";
import type { Stage } from "./stages";
import { PACES, type Trial, type Twist } from "./trial";

/** The names of the Work that each station has taken in a stage. Lists only grow, so a twist keeps its meaning. */
export type Cast = ReadonlyMap<number, readonly (string | undefined)[]>;

/** Slow paces multiply it, and must stay on the calendar. */
const LONGEST_UNIT_MS = 30 * 86_400_000;

function isSuccess(outcome: ScenarioOutcome): boolean {
  return resultOf(outcome) === "accepted";
}

function withoutWeight({
  weight,
  visit,
  ...outcome
}: ScenarioOutcome & { weight?: number; visit?: number }): ScenarioOutcome {
  return outcome;
}

/** A rule that draws only among its successes, if it has any. */
function calmed(rule: ScenarioRule): ScenarioRule {
  const choices = rule.choices?.filter((choice) => choice.weight !== 0 && isSuccess(choice)) ?? [];
  return choices.length > 0 ? { ...rule, choices } : rule;
}

/** A scenario may hold no rule that an earlier one hides. */
function withoutShadowed(rules: readonly ScenarioRule[]): ScenarioRule[] {
  const earlier = new Set<string>();
  return rules.filter(({ selector }) => {
    const keys = widerSelectors(selector);
    return !keys.some((key) => earlier.has(key)) && earlier.add(at(keys, 0));
  });
}

function usualOutcomes({ outcomes, thresholds }: Rule): ScenarioOutcome[] {
  const authored = outcomes.map((outcome) => withoutWeight(outcome.authored));
  return thresholds ? [authored.find(isSuccess) ?? at(authored, 0)] : authored;
}

/** The rule's own outcome for an exit, if it has one. A success of ours emits what the rule's success does. */
function outcomeFor(exit: Exit, rule: Rule, usual: ScenarioOutcome, station: Station): ScenarioOutcome {
  const authored = [usual, ...rule.outcomes.map((outcome) => withoutWeight(outcome.authored))];
  const own = authored.find((outcome) => {
    const { result, label, failure } = verdictOf(outcome, station);
    return exitName({ result, label, failure: failure?.family }) === exit.name;
  });
  if (own) return own;
  const { duration, durationMs } = usual;
  const { spawn, submit } = (exit.isSuccess && authored.find(isSuccess)) || {};
  return {
    ...exit.outcome,
    ...(duration !== undefined && { duration }),
    ...(durationMs !== undefined && { durationMs }),
    ...(spawn && { spawn }),
    ...(submit && { submit }),
  };
}

/** Writes out the trials of one stage as scenarios. */
export class TrialWriter {
  private readonly unitMs: number;

  constructor(
    private readonly stage: Stage,
    private readonly cast: Cast,
    private readonly flow: Flow,
  ) {
    const longestMs = stage.model.script.rules
      .flatMap(({ outcomes }) => outcomes)
      .reduce((longest, { durationMs }) => Math.max(longest, durationMs(0)), 1);
    this.unitMs = Math.min(longestMs, LONGEST_UNIT_MS);
  }

  scenarioOf(trial: Trial): ScenarioV2 {
    const { scenario, kits, model } = this.stage;
    const { rules: usual = [] } = scenario;
    const rules = withoutShadowed([...this.twistedRules(trial), ...(trial.luck === 0 ? usual.map(calmed) : usual)]);
    const { rules: _, ...settings } = scenario;
    return {
      ...settings,
      ...(trial.luck > 1 && { seed: `${String(scenario.seed ?? DEFAULT_SEED).slice(0, 240)}/${trial.luck}` }),
      ...(kits && trial.isScarce && model.net.pools.length > 0 && { capacities: this.scarceCapacities() }),
      ...(kits?.length && { initialSubmissions: madeUpWork(kits, trial.copies, trial.children, model.net) }),
      ...(rules.length > 0 && { rules: rules.map((rule) => this.withChildren(rule, trial.children)) }),
    };
  }

  /** A capacity that the scenario sets stays. */
  private scarceCapacities(): Record<string, number> {
    const { model, scenario } = this.stage;
    const claims = model.net.stations.flatMap((station) => station.claims);
    const scarce = model.net.pools.flatMap((pool) => {
      const { id = pool.name } = at(model.net.factory.resources ?? [], pool.index);
      const least = claims.reduce((most, claim) => (claim.pool === pool ? Math.max(most, claim.units) : most), 1);
      const isSet = (getOwn(scenario.capacities, pool.name) ?? getOwn(scenario.capacities, id)) !== undefined;
      return least < pool.capacity && !isSet ? [[pool.name, least]] : [];
    });
    return { ...scenario.capacities, ...Object.fromEntries(scarce) };
  }

  private withChildren(rule: ScenarioRule, count: number): ScenarioRule {
    const planner = this.stage.stubbed.find(({ name }) => name === rule.selector?.workstation);
    if (!planner || count === 1 || !rule.outcomes) return rule;
    const outcomes = rule.outcomes.map((outcome) => {
      const works = outcome.spawn?.works.map((work) => (work.name === "{lead}" ? work : { ...work, count }));
      return works ? { ...outcome, spawn: { works } } : outcome;
    });
    return { ...rule, outcomes };
  }

  /** A rule for each Work at each station that the trial twists. */
  private twistedRules({ twists }: Trial): ScenarioRule[] {
    const groups = new Map<string, Twist[]>();
    for (const twist of twists) {
      const names = this.cast.get(twist.station) ?? [];
      const who = twist.who % names.length;
      if (names.length > 0) addTo(groups, `${twist.station} ${who}`, { ...twist, who });
    }
    return [...groups.values()].flatMap((group) => {
      const { station: index, who } = at(group, 0);
      const station = at(this.flow.net.stations, index);
      const name = known(this.cast.get(index))[who];
      // Which of the station's rules the Work meets may depend on more than its name, so each gets a twisted copy.
      const applying = at(this.stage.model.script.stationRules, index).map(({ rule }) => rule);
      return applying
        .filter(({ selector }) => (selector.input?.name ?? name) === name)
        .map((rule) => {
          const outcomes = this.sequence(group, station, rule);
          const input = name === undefined ? undefined : { ...rule.selector.input, name };
          return {
            selector: { workstation: station.name, ...(input && { input }) },
            // Emitted Work of one name has many lineages, and the sequence is for all of them.
            ...(outcomes.length > 1 && { cursor: { scope: "rule" as const } }),
            outcomes,
          };
        });
    });
  }

  /** The twists, and then what is left of the rule's usual outcomes. */
  private sequence(twists: readonly Twist[], station: Station, rule: Rule): ScenarioOutcome[] {
    const exits = this.flow.exitsOf(station);
    const usual = usualOutcomes(rule);
    const outcomes: ScenarioOutcome[] = [];
    for (const twist of twists) {
      const next = at(usual, 0);
      const exit = exits[(twist.exit % (exits.length + 1)) - 1];
      const outcome = exit ? outcomeFor(exit, rule, next, station) : next;
      if (outcome === next && usual.length > 1) usual.shift();
      outcomes.push(this.paced(outcome, twist.pace, station));
      if (twist.isLasting) return outcomes;
    }
    return [...outcomes, ...usual];
  }

  private paced(outcome: ScenarioOutcome, pace: number, { deadlineMs = Infinity }: Station): ScenarioOutcome {
    const factor = PACES[pace - 1];
    if (factor === undefined) return outcome;
    const { durationMs, ...rest } = outcome;
    return { ...rest, duration: spanText(Math.min(factor * this.unitMs, deadlineMs)) };
  }
}
