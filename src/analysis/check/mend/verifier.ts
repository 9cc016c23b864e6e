import { FactoryEmulatorConfigurationError, known } from "../../../common";
import { asV2, checkFactory, checkScenario, type FactoryDefinition, type Model, type ScenarioV2 } from "../../../model";
import { readInputs } from "../../../run";
import { type CheckOptions, type CheckResult, checkLoaded } from "../check";
import { type Finding, keyOf } from "../finding";
import { Flow } from "../flow";
import { openScenario } from "../search/open-scenario";
import { candidatesFor } from "./candidates";
import { type Candidate, edited, together } from "./edits";
import { endingOf, happyScenarios } from "./happy-ending";

/** How often a candidate may be extended by the mends of what it opens. */
const MOST_FOLLOW_UPS = 2;
/** A sampled run costs about as much as this many states. */
const STATES_PER_RUN = 20;
/** What all the checks of patched Factories may cost, in states. It is not time, so the same inputs give the same patches. */
export const ALLOWANCE = 60_000;

export interface Verified extends Candidate {
  /** Canonical, with the edits made. */
  readonly factory: FactoryDefinition;
}

function effortOf({ proof, search }: CheckResult): number {
  return proof.states + search.runs * STATES_PER_RUN;
}

/** A warning may stand in for an error, but never for a warning: so every mend leaves less wrong, and `--fix` ends. */
function isWorse(mended: Finding, opened: Finding): boolean {
  const isHarmless =
    opened.severity === "warning" && !["stranded-work", "unreachable-workstation"].includes(opened.code);
  return opened.code !== "unused-waiver" && !(isHarmless && mended.severity === "error");
}

/** Finds mends for one check's findings, by checking the Factory with each candidate made. */
export class Verifier {
  readonly #factory: FactoryDefinition;
  readonly #scenario: ScenarioV2;
  readonly #checks = new Map<string, CheckResult>();
  #endings: [ScenarioV2, string][] | undefined;
  #spent = 0;

  constructor(
    private readonly options: CheckOptions,
    private readonly seeds: ScenarioV2["initialSubmissions"],
    private readonly before: CheckResult,
    private readonly allowance: number,
  ) {
    this.#factory = known(checkFactory(options.factory).factory);
    this.#scenario = openScenario(known(checkScenario(asV2(options.scenario ?? {}), this.#factory).scenario));
  }

  mendOf(finding: Finding): Verified | undefined {
    for (const candidate of candidatesFor(finding, new Flow(this.#modelOf(this.#factory)))) {
      const verified = candidate.edits.length > 0 && this.#verify(finding, candidate, MOST_FOLLOW_UPS);
      if (verified) return verified;
    }
    return undefined;
  }

  #modelOf(factory: FactoryDefinition): Model {
    return readInputs({ factory, scenario: this.#scenario }).model;
  }

  #verify(finding: Finding, candidate: Candidate, followUps: number): Verified | undefined {
    const { factory } = checkFactory(edited(this.#factory, candidate.edits));
    const after = factory && this.#check(factory);
    if (!after || after.findings.some((one) => keyOf(one) === keyOf(finding))) return undefined;
    const severities = new Map(this.before.findings.map((one) => [keyOf(one), one.severity]));
    const isNew = (one: Finding): boolean => ![one.severity, "error"].includes(severities.get(keyOf(one)) ?? "");
    const opened = after.findings.filter((one) => isNew(one) && isWorse(finding, one));
    if (opened.length === 0) return { ...candidate, factory };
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

  /** Undefined if a happy run ends otherwise, which is cheap to see, or if another check would pass the allowance. */
  #check(factory: FactoryDefinition): CheckResult | undefined {
    const key = JSON.stringify(factory);
    if (this.#checks.has(key)) return this.#checks.get(key);
    if (this.#spent + effortOf(this.before) > this.allowance) return undefined;
    try {
      if (!this.#endsAlike(factory)) return undefined;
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

  #endsAlike(factory: FactoryDefinition): boolean {
    if (!this.#endings) {
      const model = this.#modelOf(this.#factory);
      this.#endings = happyScenarios(model, this.#scenario, this.seeds).map((one) => [one, endingOf(model, one)]);
    }
    const patched = this.#modelOf(factory);
    return this.#endings.every(([scenario, ending]) => endingOf(patched, scenario) === ending);
  }
}
