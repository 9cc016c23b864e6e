import { copyJson, FactoryEmulatorConfigurationError, type Issue, known } from "../../common";
import {
  asV2,
  checkFactory,
  checkScenario,
  type Place,
  planInitialBatches,
  redactScenario,
  type ScenarioV2,
} from "../../model";
import { type EmulateOptions, readInputs } from "../../run";
import type { CoverageEntry } from "./coverage";
import { compareFindings, type Fault, type Finding, grade, keyOf, pathOf } from "./finding";
import { Flow } from "./flow";
import { type Kit, kitsOf } from "./kits";
import { openScenario } from "./search/open-scenario";
import { Search, type SearchExtent } from "./search/search";
import { hasWork, stagesOf } from "./search/stages";
import { unboundedLoops } from "./structure/loops";
import { deadEnds, reachFrom, unreachableStations } from "./structure/reachability";
import { hostedRefusals, impossibleClaims } from "./structure/refusals";
import { applyWaivers, type WaivedFinding } from "./waivers";

export const MAX_RUNS = 1_000_000;

export interface CheckOptions extends Pick<EmulateOptions, "factory" | "scenario" | "limits"> {
  /** Random runs, after those that aim at each route. Default: 200, or fewer if they are long. */
  runs?: number | undefined;
  /** Called after each run of the search. */
  onProgress?: ((progress: { doneRuns: number }) => void) | undefined;
}

/** Whether Work can be stranded or left unroutable. */
export interface Proof {
  readonly verdict: "proved" | "refuted" | "open";
  /** How many Work of each way in it covers. */
  readonly works: number;
  readonly states: number;
  /** Why not every state was searched. */
  readonly reason?: string;
  /** What it takes for granted. */
  readonly assumptions: readonly string[];
}

/** What `factory-emulator check --json` prints. */
export interface CheckResult {
  readonly proof: Proof;
  /** Errors first. */
  readonly findings: readonly Finding[];
  readonly coverage: readonly CoverageEntry[];
  readonly waived: readonly WaivedFinding[];
  readonly search: SearchExtent & {
    /** The places in which Work was made up. Empty if the scenario has Work of its own. */
    readonly madeUp: readonly string[];
  };
}

/** What only the Factory's files know. */
export interface FromFiles {
  /** The old spellings that loading has since put right. */
  readonly spellings?: readonly Issue[];
  /** The Work in `inputs/`. */
  readonly seeds?: ScenarioV2["initialSubmissions"];
}

function checkRuns(runs: unknown): void {
  if (runs === undefined || (Number.isInteger(runs) && Number(runs) >= 0 && Number(runs) <= MAX_RUNS)) return;
  const message = `Must be a whole number from 0 to ${MAX_RUNS}.`;
  throw new FactoryEmulatorConfigurationError([{ code: "invalid_check", path: ["runs"], message }]);
}

/** Where Work may be submitted: by the Factory's own shape, and by the scenario. */
function startingPlaces(kits: readonly Kit[], submitted: ScenarioV2["initialSubmissions"], flow: Flow): Place[] {
  const batches = planInitialBatches({ initialSubmissions: submitted }, flow.net, () => {});
  return [
    ...kits.flatMap((kit) => [...kit.places, ...kit.broods.map(({ child }) => child)]),
    ...batches.flatMap(({ items }) => items.flatMap(({ place }) => place ?? [])),
    ...flow.future.arriving,
  ];
}

/** The first of each cause stands, with the scenario of any run that showed it. */
function merged(faults: readonly Fault[]): Fault[] {
  const byKey = new Map<string, Fault>();
  for (const fault of faults) {
    const first = byKey.get(keyOf(fault)) ?? fault;
    byKey.set(keyOf(fault), { ...first, scenario: first.scenario ?? fault.scenario });
  }
  return [...byKey.values()];
}

export function checkLoaded(options: CheckOptions, { spellings = [], seeds }: FromFiles): CheckResult {
  const { runs, limits, onProgress } = options;
  const read = readInputs({ factory: options.factory, scenario: options.scenario ?? {}, limits });
  checkRuns(runs);
  const { factory, warnings } = checkFactory(options.factory);
  const given = known(checkScenario(asV2(options.scenario ?? {}), factory).scenario);
  const scenario = openScenario(given);
  const model = read.model.under(scenario);
  const flow = new Flow(model);
  const kits = kitsOf(flow);
  const reach = reachFrom(startingPlaces(kits, scenario.initialSubmissions ?? seeds, flow), flow);
  const onRun = onProgress && ((doneRuns: number): void => onProgress({ doneRuns }));
  const search = new Search(stagesOf(scenario, kits, seeds, flow), flow, { runs, limits, onRun });

  const faults = merged([
    ...hostedRefusals(model, [...spellings, ...warnings]),
    ...impossibleClaims(model),
    ...deadEnds(reach, flow),
    ...unreachableStations(reach, flow),
    ...unboundedLoops(reach, flow),
    ...search.faults(),
  ]);
  const shown = faults.map((fault) => ({
    ...fault,
    path: fault.path ?? pathOf(fault, model.net),
    scenario: redactScenario(fault.scenario, factory),
  }));
  const { findings, waived } = applyWaivers(shown.map(grade).sort(compareFindings), given.waive);
  const madeUp = hasWork(scenario) ? [] : [...new Set(kits.flatMap(({ places }) => places.map(({ id }) => id)))];
  // Scenarios share their parts with each other, and the caller may edit them.
  const isRefuted = faults.some(
    ({ code, scenario }) => scenario && code !== "cross-matched-join" && code !== "unbounded-loop",
  );
  const proof: Proof = {
    verdict: isRefuted ? "refuted" : "open",
    works: 1,
    states: 0,
    reason: "Runs were sampled.",
    assumptions: [],
  };
  return copyJson({ proof, findings, coverage: search.coverage.read(), waived, search: { ...search.extent, madeUp } });
}
