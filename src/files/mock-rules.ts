import { type Issue, type Path, quote, suggestion } from "../common";
import {
  checkScenario,
  type FactoryDefinition,
  type FactoryWorkstation,
  fillIn,
  resolveArguments,
  type ScenarioRule,
  type ScenarioV2,
  stationKind,
  takesSecret,
} from "../model";
import type { MockWorker } from "./mock-file";
import { mockOutcome, type StopToken } from "./mock-outcome";
import { asksOfWork, mockSelectors } from "./mock-selectors";
import { type Findings, type Locate, type Traced, traceIssues } from "./problem";

/** A station that runs a worker, with the arguments filled in. */
interface Staffed {
  readonly station: FactoryWorkstation;
  readonly worker: string | undefined;
  readonly stopToken: StopToken | undefined;
}

const UNMATCHED: MockWorker = { runType: "accept" };

function selectorIssues(mocks: readonly MockWorker[], factory: FactoryDefinition): Issue[] {
  const issues: Issue[] = [];
  function expectAmong(declared: readonly { name: string }[] = [], name: string | undefined, what: string, path: Path) {
    if (name === undefined || declared.some((item) => item.name === name)) return;
    const hint = suggestion(name, new Set(declared.map((item) => item.name)));
    issues.push({ code: "invalid_mock", path, message: `There is no ${what} ${quote(name)}.${hint}` });
  }
  for (const [index, { workerName, workstationName, workInputs = [] }] of mocks.entries()) {
    expectAmong(factory.workers, workerName, "worker", [index, "workerName"]);
    expectAmong(factory.workstations, workstationName, "workstation", [index, "workstationName"]);
    if (workInputs.filter(asksOfWork).length > 1) {
      const message = "Only one of an entry's workInputs can select by workId, traceId, channel or payloadHash here.";
      issues.push({ code: "unsupported_mock", path: [index, "workInputs"], message });
    }
    for (const [position, { workType, state }] of workInputs.entries()) {
      const path = [index, "workInputs", position];
      expectAmong(factory.workTypes, workType, "work type", [...path, "workType"]);
      const named = factory.workTypes?.find(({ name }) => name === workType);
      const states = named?.states ?? factory.workTypes?.flatMap((type) => type.states);
      expectAmong(states, state, "state", [...path, "state"]);
    }
  }
  return issues;
}

function staffedStations(factory: FactoryDefinition, scenario: ScenarioV2): Staffed[] {
  const args = resolveArguments(factory, scenario.args);
  const workers = new Map<unknown, { stopToken?: string }>(factory.workers?.map((worker) => [worker.name, worker]));
  return (factory.workstations ?? [])
    .filter((station) => stationKind(station) === "worker")
    .map((station) => {
      const worker = fillIn(station.worker, args);
      const written = workers.get(worker)?.stopToken;
      const text = fillIn(written, args);
      const stopToken = text === undefined ? undefined : { text, isSecret: takesSecret(written, args) };
      return { station, worker, stopToken };
    });
}

/** The rules by which an entry decides dispatches of a station; none if it cannot match there. */
function rulesFor(mock: MockWorker, { station, worker, stopToken }: Staffed): ScenarioRule[] {
  const selectors = mockSelectors(mock, station, worker);
  return selectors.map((selector) => ({ selector, outcomes: [mockOutcome(mock, station, stopToken)] }));
}

interface TracedRule {
  readonly rule: ScenarioRule;
  readonly locate: Locate;
  readonly isOwn?: boolean;
}

/** The rules of the mock file's entries, then the scenario's own, then those of the file's default, `accept`. */
function rulesInOrder(mocks: Traced<MockWorker[]>, stations: Staffed[], own: Traced<ScenarioV2>): TracedRule[] {
  const first: TracedRule[] = [];
  const last: TracedRule[] = [];
  for (const staffed of stations) {
    const decidesAll = mocks.value.some((mock, index) => {
      const rules = rulesFor(mock, staffed);
      for (const rule of rules) first.push({ rule, locate: () => mocks.locate([index]) });
      return rules.some(({ selector }) => !selector?.input);
    });
    if (decidesAll || own.value.unmatched) continue;
    for (const rule of rulesFor(UNMATCHED, staffed)) last.push({ rule, locate: () => mocks.locate([]) });
  }
  const ownRules = (own.value.rules ?? []).map(
    (rule, index): TracedRule => ({ rule, isOwn: true, locate: (path) => own.locate(["rules", index, ...path]) }),
  );
  return [...first, ...ownRules, ...last];
}

/** A checked scenario with a mock file's rules added; undefined if there is none to add them to. */
export function withMockRules(
  mocks: Traced<MockWorker[]>,
  factory: FactoryDefinition,
  scenario: ScenarioV2 | undefined,
  locateInScenario: Locate,
  findings: Findings,
): ScenarioV2 | undefined {
  const faults = selectorIssues(mocks.value, factory);
  findings.refuse(traceIssues(faults, mocks.locate));
  if (!scenario || faults.length > 0) return undefined;

  const stations = staffedStations(factory, scenario);
  for (const [index, mock] of mocks.value.entries()) {
    if (stations.some((staffed) => rulesFor(mock, staffed).length > 0)) continue;
    findings.warn([
      { ...mocks.locate([index]), code: "unused_mock", message: "It matches no station that runs a worker." },
    ]);
  }

  // Shadowing is an error in a scenario but not in a mock file, so the rules that can never apply are left out.
  const rules = rulesInOrder(mocks, stations, { value: scenario, locate: locateInScenario });
  const { initialSubmissions: _alreadyChecked, ...settings } = scenario;
  const { issues } = checkScenario({ ...settings, rules: rules.map(({ rule }) => rule) }, factory);
  const shadowed = new Set<TracedRule>();
  for (const { code, path, message } of issues) {
    const traced = path[0] === "rules" ? rules[Number(path[1])] : undefined;
    if (traced && code === "fully_shadowed_rule") shadowed.add(traced);
    else findings.refuse([{ ...(traced?.locate(path.slice(2)) ?? locateInScenario(path)), code, message }]);
  }
  for (const { isOwn, locate } of shadowed) {
    const message = "The mock file decides every dispatch that this rule would, so the rule is not used.";
    if (isOwn) findings.warn([{ ...locate([]), code: "shadowed_by_mock", message }]);
  }
  return { ...scenario, rules: rules.filter((traced) => !shadowed.has(traced)).map(({ rule }) => rule) };
}
