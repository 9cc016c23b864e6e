import { at, FactoryEmulatorConfigurationError, known } from "../../../common";
import {
  asV2,
  checkFactory,
  checkScenario,
  type FactoryDefinition,
  type Model,
  type Net,
  type ScenarioV2,
  type Station,
} from "../../../model";
import { readInputs } from "../../../run";
import { type CheckOptions, type CheckResult, checkLoaded } from "../check";
import { type Finding, keyOf } from "../finding";
import { Flow } from "../flow";
import { openScenario } from "../search/open-scenario";
import { candidatesFor } from "./candidates";
import { type Candidate, edited, together } from "./edits";
import { type Ending, endingOf, happyScenarios, patientScenarios } from "./happy-ending";

/** How often a candidate may be extended by the mends of what it opens. */
const MOST_FOLLOW_UPS = 2;
/** A sampled run costs about as much as this many states. */
const STATES_PER_RUN = 5;
/** And the runs in which all is accepted, as much as this. */
const STATES_PER_ENDINGS = 100;
/** What a check and those of its patches may cost, in states. It is not time, so the same inputs give the same patches. */
export const ALLOWANCE = 24_000;
/** A Factory that is no longer refuted is searched further. */
const EXPECTED_GROWTH = 2;
const LEFT_OPEN = "The check of the mended Factory finds no new fault, but is no proof.";

export interface Verified extends Candidate {
  /** Canonical, with the edits made. */
  readonly factory: FactoryDefinition;
}

function effortOf({ proof, search }: CheckResult): number {
  return proof.states + search.runs * STATES_PER_RUN;
}

/** A warning may stand in for an error, but never for a warning: so every mend leaves less wrong, and `--fix` ends. */
function isWorse(mended: Finding, opened: Finding, { workstations = [] }: FactoryDefinition): boolean {
  // A new move that pairs strangers fails Work for another's loss.
  const failsStrangers = opened.code === "cross-matched-join" && !workstations.some(({ name }) => name === opened.at);
  const isHarmless =
    opened.severity === "warning" &&
    !failsStrangers &&
    !["stranded-work", "unreachable-workstation"].includes(opened.code);
  return opened.code !== "unused-waiver" && !(isHarmless && mended.severity === "error");
}

function demandsOf({ constraints, isGated }: Station): string[] {
  const guards = constraints.map((one) => JSON.stringify([one.describe, one.kind === "filter" ? one.slot : one.slots]));
  return isGated ? [...guards, "dependencies"] : guards;
}

/** A guard on an input replaces the station's guards there, and its wait for dependencies. No search would miss those. */
function dropsDemands(before: Net, after: Net): boolean {
  return before.stations.some((station) => {
    const kept = demandsOf(at(after.stations, station.index));
    return demandsOf(station).some((demand) => !kept.includes(demand));
  });
}

/** Finds mends for one check's findings, by checking the Factory with each candidate made. */
export class Verifier {
  readonly #factory: FactoryDefinition;
  readonly #scenario: ScenarioV2;
  readonly #checks = new Map<string, CheckResult>();
  #endings: Record<"happy" | "patient", [ScenarioV2, Ending][]> | undefined;
  #flow: Flow | undefined;
  #spent: number;

  constructor(
    private readonly options: CheckOptions,
    private readonly seeds: ScenarioV2["initialSubmissions"],
    private readonly before: CheckResult,
    private readonly allowance: number,
  ) {
    this.#spent = effortOf(before);
    this.#factory = known(checkFactory(options.factory).factory);
    this.#scenario = openScenario(known(checkScenario(asV2(options.scenario ?? {}), this.#factory).scenario));
  }

  /** `untried` if there may be one, but the allowance is spent. */
  mendOf(finding: Finding): Verified | "untried" | undefined {
    this.#flow ??= new Flow(this.#modelOf(this.#factory));
    for (const candidate of candidatesFor(finding, this.#flow)) {
      if (this.#isSpent) return "untried";
      const verified = candidate.edits.length > 0 && this.#verify(finding, candidate, MOST_FOLLOW_UPS);
      if (verified) return verified;
    }
    return undefined;
  }

  get #isSpent(): boolean {
    return this.#spent + EXPECTED_GROWTH * effortOf(this.before) > this.allowance;
  }

  #modelOf(factory: FactoryDefinition): Model {
    return readInputs({ factory, scenario: this.#scenario }).model;
  }

  #verify(finding: Finding, candidate: Candidate, followUps: number): Verified | undefined {
    const { factory } = checkFactory(edited(this.#factory, candidate.edits));
    const after = factory && this.#check(factory);
    if (!after || after.findings.some((one) => keyOf(one) === keyOf(finding))) return undefined;
    if (after.search.isAbridged && this.#strandsStill(finding, factory)) return undefined;
    const severities = new Map(this.before.findings.map((one) => [keyOf(one), one.severity]));
    const isNew = (one: Finding): boolean => ![one.severity, "error"].includes(severities.get(keyOf(one)) ?? "");
    const opened = after.findings.filter((one) => isNew(one) && isWorse(finding, one, this.#factory));
    const caveat = { summary: after.proof.verdict === "open" ? LEFT_OPEN : "", edits: [] };
    if (opened.length === 0) return { ...together(candidate, caveat), factory };
    if (followUps === 0) return undefined;
    let extended = candidate;
    for (const fault of opened) {
      const { factory: sofar } = checkFactory(edited(this.#factory, extended.edits));
      const [next] = sofar ? candidatesFor(fault, new Flow(this.#modelOf(sofar))) : [];
      if (!next) return undefined;
      extended = together(extended, next);
    }
    return this.#verify(finding, extended, followUps - 1);
  }

  /** Undefined if it drops a guard or a happy run ends otherwise, which is cheap to see, or if another check would pass the allowance. */
  #check(factory: FactoryDefinition): CheckResult | undefined {
    const key = JSON.stringify(factory);
    if (this.#checks.has(key)) return this.#checks.get(key);
    if (this.#isSpent) return undefined;
    try {
      const patched = this.#modelOf(factory);
      if (dropsDemands(known(this.#flow).net, patched.net) || !this.#endsAlike(patched)) return undefined;
    } catch (error) {
      // The scenario does not fit the patched Factory.
      if (error instanceof FactoryEmulatorConfigurationError) return undefined;
      throw error;
    }
    const result = checkLoaded({ ...this.options, factory }, { seeds: this.seeds });
    this.#spent += effortOf(result);
    this.#checks.set(key, result);
    return result;
  }

  /** A search that did not finish may just have missed the finding, so its own run is tried too. */
  #strandsStill({ code, at: place, scenario }: Finding, factory: FactoryDefinition): boolean {
    if (code !== "stranded-work" || !scenario) return false;
    const whole = { ...scenario, args: { ...this.#scenario.args, ...scenario.args } };
    const left = (one: FactoryDefinition): number => endingOf(this.#modelOf(one), whole).places[place] ?? 0;
    return left(factory) >= Math.max(1, left(this.#factory));
  }

  #endsAlike(patched: Model): boolean {
    const { model, net } = known(this.#flow);
    const ended = (scenarios: readonly ScenarioV2[]): [ScenarioV2, Ending][] =>
      scenarios.map((one) => [one, endingOf(model, one)]);
    this.#endings ??= {
      happy: ended(happyScenarios(model, this.#scenario, this.seeds)),
      patient: ended(patientScenarios(model, this.#scenario, this.seeds)),
    };
    this.#spent += STATES_PER_ENDINGS;
    const completed = ({ places }: Ending): number =>
      net.places.reduce((sum, { id, type }) => sum + (type === "TERMINAL" ? (places[id] ?? 0) : 0), 0);
    return (
      this.#endings.happy.every(([one, ending]) => JSON.stringify(endingOf(patched, one)) === JSON.stringify(ending)) &&
      this.#endings.patient.every(([one, ending]) => completed(endingOf(patched, one)) >= completed(ending))
    );
  }
}
