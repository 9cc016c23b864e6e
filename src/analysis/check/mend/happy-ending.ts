import { VirtualTimeScheduler } from "rxjs";
import { FactoryEmulatorExecutionPausedError, openRun } from "../../../kernel";
import { type Model, resultOf, type ScenarioOutcome, type ScenarioRule, type ScenarioV2 } from "../../../model";
import { batchesOf, stepsOf } from "../../../run";
import { Flow } from "../flow";
import { hasWork, requestsOf } from "../search/given-work";
import { withHorizon } from "../search/horizon";
import { Setups } from "../search/setups";
import { initially } from "../search/state-space";
import { waysIn } from "../ways-in";

type Seeds = ScenarioV2["initialSubmissions"];

/** Two, so that a mend which changes who is paired with whom, or how many run at once, shows. */
const COPIES = 2;
const LIMITS = { maxEvents: 20_000 };

/** Labels and emitted Work stay. Drawn times go, so that no seed decides whether a mend holds. */
function accepted(outcomes: readonly ScenarioOutcome[]): ScenarioOutcome[] {
  const successes = outcomes.filter((outcome) => resultOf(outcome) === "accepted");
  const plain = successes.map(({ label, output, spawn, submit }) => ({ label, output, spawn, submit }));
  return plain.length > 0 ? plain : [{}];
}

function acceptingRule({ choices, outcomes = choices ?? [], ...rule }: ScenarioRule): ScenarioRule {
  return { ...rule, outcomes: accepted(outcomes) };
}

/** Whether a rule sends Work round, by rejecting or continuing it, before it accepts it. */
function acceptsInTheEnd({ outcomes = [] }: ScenarioRule): boolean {
  const results = outcomes.map(resultOf);
  return results.at(-1) === "accepted" && results.some((result) => result === "rejected" || result === "continued");
}

function patientRule(rule: ScenarioRule): ScenarioRule {
  if (!acceptsInTheEnd(rule)) return acceptingRule(rule);
  const kept = (rule.outcomes ?? []).filter((outcome) => resultOf(outcome) !== "failed");
  return { ...rule, outcomes: kept.map(({ duration, durationMs, ...outcome }) => outcome) };
}

/** Scenarios in which every dispatch is accepted, with the Work that a check starts from. */
export function happyScenarios(model: Model, open: ScenarioV2, seeds: Seeds): ScenarioV2[] {
  return scenariosUnder(acceptingRule, model, open, seeds);
}

/** The same with the rounds that the scenario scripts before an acceptance, if any: its author expects that many. */
export function patientScenarios(model: Model, open: ScenarioV2, seeds: Seeds): ScenarioV2[] {
  return open.rules?.some(acceptsInTheEnd) ? scenariosUnder(patientRule, model, open, seeds) : [];
}

function scenariosUnder(
  rewrite: (rule: ScenarioRule) => ScenarioRule,
  model: Model,
  open: ScenarioV2,
  seeds: Seeds,
): ScenarioV2[] {
  const { seed, unmatched, rules = [], ...settings } = open;
  const scenario = { ...settings, rules: rules.map(rewrite) };
  const flow = new Flow(model.under(scenario));
  const setups = new Setups(scenario, COPIES, flow).ladders(waysIn(flow), seeds).flatMap(({ together }) => together);
  const plain = setups.map((setup) => ({ ...setup.scenario, ...initially(requestsOf(setup)) }));
  const all = hasWork(scenario)
    ? [{ ...setups[0]?.scenario, ...scenario, rules: setups[0]?.scenario.rules ?? [] }]
    : plain;
  return all.flatMap((one) => [...new Set([one, withHorizon(one, model)])]);
}

/** How and when a run ends, and how much Work is then in each place that has any. */
export interface Ending {
  readonly status: string;
  readonly atMs: number;
  readonly places: Readonly<Record<string, number>>;
}

export function endingOf(model: Model, scenario: ScenarioV2): Ending {
  const scheduler = new VirtualTimeScheduler();
  const run = openRun(model.under(scenario), { limits: LIMITS });
  const errors: unknown[] = [];
  batchesOf(run, scheduler).subscribe({ error: (error: unknown) => errors.push(error) });
  scheduler.flush();
  for (const error of errors) if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
  const { status, snapshot } = stepsOf(run)(errors.length > 0 ? "limit" : run.ending);
  const places = Object.entries(snapshot.counts).filter(([, count]) => count > 0);
  return { status, atMs: snapshot.virtualElapsedMs, places: Object.fromEntries(places) };
}
