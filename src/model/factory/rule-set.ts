/** Where the upstream emulator departs from the hosted runtime. One set is chosen when a run's inputs are compiled. */
export interface RuleSet {
  /** Whether a worker's pools count, unless the scenario says. */
  readonly countsWorkerPools: boolean;
  readonly defaultDeadlineMs: number | undefined;
  /** Whether a failure without a class counts towards the breaker where no `maxRetries` is authored. */
  readonly countsPlainFailures: boolean;
  /** Whether dependencies are checked at every station, rather than where Work comes in. */
  readonly gatesEveryStation: boolean;
  /** Whether an accepted outcome with no outputs always uses its Work up. */
  readonly consumesWithoutOutputs: boolean;
  readonly cleansUp: boolean;
  readonly takesEmptyOutput: boolean;
  /** Whether moves are pairs of events, and responses have the fields that hosted's clients read. */
  readonly writesHostedEvents: boolean;
  /** Whether the Factory is echoed in the spelling in which it was given. */
  readonly echoesAsGiven: boolean;
}

export const RULE_SETS: Readonly<Record<"hosted" | "upstream", RuleSet>> = {
  hosted: {
    countsWorkerPools: true,
    defaultDeadlineMs: 7_200_000,
    countsPlainFailures: true,
    gatesEveryStation: false,
    consumesWithoutOutputs: false,
    cleansUp: true,
    takesEmptyOutput: false,
    writesHostedEvents: true,
    echoesAsGiven: false,
  },
  upstream: {
    countsWorkerPools: false,
    defaultDeadlineMs: undefined,
    countsPlainFailures: false,
    gatesEveryStation: true,
    consumesWithoutOutputs: true,
    cleansUp: false,
    takesEmptyOutput: true,
    writesHostedEvents: false,
    echoesAsGiven: true,
  },
};

export type RuleSetName = keyof typeof RULE_SETS;

export const SCENARIO_V1 = "factory-emulator-scenario/v1";

/** A scenario v1 is upstream's contract. */
export function ruleSetName(scenario: { schemaVersion?: unknown; ruleSet?: RuleSetName | undefined }): RuleSetName {
  return scenario.ruleSet ?? (scenario.schemaVersion === SCENARIO_V1 ? "upstream" : "hosted");
}
