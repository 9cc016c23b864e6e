import { addTo, at, spanText } from "../../common";
import { type FactoryRecording, recordedFactory, recordedSettings } from "../../events";
import {
  actingSecrets,
  asV2,
  checkFactory,
  checkScenario,
  compileNet,
  type FactoryDefinition,
  lackOfSecrets,
  type Net,
  SCENARIO_V2,
  type ScenarioV2,
  stationKind,
} from "../../model";
import { endlessStations } from "./endless";
import { type Observation, type ObservedDispatch, observe } from "./observe";
import { poolWarnings } from "./pools";
import { readRecordings } from "./recordings";
import { type FittedWorkstation, fitStations, type StationFit } from "./rules";
import { type FitWarning, namesOf, sampleWarnings } from "./warnings";
import { fitWork } from "./work";

export interface FitResult {
  /** It runs on the first recording's Factory. Each choice's weight is how often it was seen. */
  readonly scenario: ScenarioV2;
  /** Each workstation that takes outcomes, with a rule or without. */
  readonly workstations: readonly FittedWorkstation[];
  /** How many Work the scenario submits. */
  readonly submittedWork: number;
  readonly warnings: readonly FitWarning[];
}

type Warn = (code: FitWarning["code"], message: string) => void;

function isValid(settings: ScenarioV2, factory: FactoryDefinition | undefined): boolean {
  return checkScenario({ schemaVersion: SCENARIO_V2, ...settings }, factory).issues.length === 0;
}

function byStation(observations: readonly Observation[]): Map<string, ObservedDispatch[]> {
  const observed = new Map<string, ObservedDispatch[]>();
  for (const { dispatches } of observations) for (const one of dispatches) addTo(observed, one.workstation, one);
  return observed;
}

/** Hosted dispatches its logical moves too, which take no outcomes. */
function dropMoves(observed: Map<string, unknown>, { factory }: FactoryRecording): void {
  for (const station of factory?.workstations ?? [])
    if (stationKind(station) === "logical") observed.delete(station.name);
}

function hasEndlessLoop(net: Net | undefined, fits: readonly StationFit[], warn: Warn): boolean {
  const endless = net ? endlessStations(net, fits) : [];
  if (endless.length === 0) return false;
  warn(
    "endless-loop",
    `No recorded outcome takes Work out of the loop at ${namesOf(endless)}, so the scenario's \`until\` ends the run where the recording did. Add the outcome that ends the loop, and take that out.`,
  );
  return true;
}

/**
 * A scenario that stands for what one Factory's agents did: each workstation's outcome shares, durations, costs and
 * emitted Work, and the submissions.
 * @throws FactoryEmulatorConfigurationError if there is no recording, or they are of different Factories.
 */
export function fit(given: FactoryRecording | readonly FactoryRecording[]): FitResult {
  const recordings = readRecordings(given);
  const first = recordings.find(({ factory }) => factory) ?? at(recordings, 0);
  const { factory } = checkFactory(recordedFactory(first).factory);
  const settings = recordedSettings(first, factory);
  const net = factory && compileNet(factory, settings);
  const seen = new Set<string>();
  const observations = recordings.map((recording) => observe(recording, seen));
  const observed = byStation(observations);
  dropMoves(observed, first);
  const fits = fitStations(observed, net);
  const { work, submittedWork, lengthMs, warnings: workWarnings } = fitWork(observations, net);

  const warnings: FitWarning[] = [];
  const warn: Warn = (code, message) => warnings.push({ code, message });
  if (!net) warn("no-factory", "No Factory that can run was recorded, so the scenario was not checked against one.");
  const secrets = factory ? actingSecrets(factory) : [];
  if (secrets.length > 0) warn("sensitive-arguments", lackOfSecrets(secrets));
  if (observations.some(({ hasRepeats }) => hasRepeats)) {
    warn("repeated-run", "Some recordings are of the same run. What they share is counted once.");
  }
  const fitted = new Set(fits.map(({ name }) => name));
  const unknown = [...observed.keys()].filter((name) => !fitted.has(name));
  if (unknown.length > 0) {
    warn(
      "unknown-workstation",
      `Dispatches of ${namesOf(unknown)} were left out: the first Factory has no such worker.`,
    );
  }
  if (settings.calendars) settings.startAt = first.events[0]?.context.eventTime;
  const isEndless = hasEndlessLoop(net, fits, warn);
  if (isEndless || observations.some(({ hasFirings }) => hasFirings)) {
    // A schedule in the Factory fires by the calendar.
    const startAt = first.events[0]?.context.eventTime;
    // Under the recorded length, every run of a backlog would be cut short or miss its deadline.
    const { endWhen } = isEndless ? {} : asV2(first.emulator?.scenario ?? {});
    const timing = endWhen ? { startAt, endWhen } : { startAt, until: spanText(lengthMs) };
    if (isValid({ ...settings, ...timing }, factory)) Object.assign(settings, timing);
    else warn("schedules-off", "The schedules need arguments that were not recorded. Give `args` and an `until`.");
  }
  return {
    scenario: { schemaVersion: SCENARIO_V2, ...settings, rules: fits.flatMap(({ rule }) => rule ?? []), ...work },
    workstations: fits.map(({ rule, groups, ...sample }) => sample),
    submittedWork,
    warnings: [...warnings, ...(net ? poolWarnings(observations, net) : []), ...sampleWarnings(fits), ...workWarnings],
  };
}
