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
import { type Proof, proofOf } from "./proof";
import { hasWork } from "./search/given-work";
import { openScenario } from "./search/open-scenario";
import { phaseGaps } from "./search/schedule-phases";
import { Search, type SearchOptions, type SearchTuning } from "./search/search";
import { Setups } from "./search/setups";
import { unsearchedSettings } from "./search/unsearched";
import { unboundedLoops } from "./structure/loops";
import { deadEnds, reachFrom, unreachableStations } from "./structure/reachability";
import { hostedRefusals, impossibleClaims } from "./structure/refusals";
import { applyWaivers, type WaivedFinding } from "./waivers";
import { type WayIn, waysIn } from "./ways-in";

export const MAX_RUNS = 1_000_000;
export const DEFAULT_WORKS = 2;
export const MAX_WORKS = 20;

export interface CheckOptions extends Pick<EmulateOptions, "factory" | "scenario" | "limits"> {
  /** How many Work are sent in on each way in. Default: 2. */
  works?: number | undefined;
  /** Random runs, where not every state could be searched. Default: 200, or fewer if they are long. */
  runs?: number | undefined;
  /** Called after each run, and now and then between states. */
  onProgress?: SearchOptions["onProgress"];
}

/** What `factory-emulator check --json` prints. */
export interface CheckResult {
  readonly proof: Proof;
  /** Errors first. */
  readonly findings: readonly Finding[];
  readonly coverage: readonly CoverageEntry[];
  readonly waived: readonly WaivedFinding[];
  readonly search: {
    /** Those that were made to show a finding, and the random ones. */
    readonly runs: number;
    /** How many of them met a limit, as one caught in a loop does. */
    readonly cutShort: number;
    /** Not every state was judged. */
    readonly isAbridged: boolean;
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

function checkCount(name: string, count: unknown, least: number, most: number): void {
  if (count === undefined || (Number.isInteger(count) && Number(count) >= least && Number(count) <= most)) return;
  const message = `Must be a whole number from ${least} to ${most}.`;
  throw new FactoryEmulatorConfigurationError([{ code: "invalid_check", path: [name], message }]);
}

/** Where Work may be submitted: by the Factory's own shape, and by the scenario. */
function startingPlaces(ways: readonly WayIn[], submitted: ScenarioV2["initialSubmissions"], flow: Flow): Place[] {
  const batches = planInitialBatches({ initialSubmissions: submitted }, flow.net, () => {});
  return [
    ...ways.flatMap((way) => [...way.places, ...way.children.map(({ child }) => child)]),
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

export function checkLoaded(
  options: CheckOptions,
  { spellings = [], seeds }: FromFiles,
  tuning: SearchTuning = {},
): CheckResult {
  const { works = DEFAULT_WORKS, runs, limits, onProgress } = options;
  const read = readInputs({ factory: options.factory, scenario: options.scenario ?? {}, limits });
  checkCount("works", works, 1, MAX_WORKS);
  checkCount("runs", runs, 0, MAX_RUNS);
  const { factory, warnings } = checkFactory(options.factory);
  const given = known(checkScenario(asV2(options.scenario ?? {}), factory).scenario);
  const scenario = openScenario(given);
  const model = read.model.under(scenario);
  const flow = new Flow(model);
  const ways = waysIn(flow);
  const reach = reachFrom(startingPlaces(ways, scenario.initialSubmissions ?? seeds, flow), flow);
  const ladders = new Setups(scenario, works, flow).ladders(ways, seeds);
  const search = new Search(ladders, flow, { runs, limits, onProgress, ...tuning });
  search.allowFor(unsearchedSettings(given, read.model, flow), known(ladders.at(-1)));
  for (const gap of phaseGaps(reach, flow)) search.gaps.add(gap);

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
  const madeUp = hasWork(scenario) ? [] : [...new Set(ways.flatMap(({ places }) => places.map(({ id }) => id)))];
  const proof = proofOf(search, ladders, works, flow);
  const extent = { runs: search.runs, cutShort: search.witnesses.cutShort, isAbridged: search.gaps.size > 0, madeUp };
  // Scenarios share their parts with each other, and the caller may edit them.
  return copyJson({ proof, findings, coverage: search.coverage.read(), waived, search: extent });
}
