import { at, spanText } from "../../common";
import { canDispatch, emittedBatches } from "../../kernel";
import { DEFAULT_DURATION_MS, isUnpriced, type Model, type Station } from "../../model";
import { listNames } from "./list-names";
import { findPlanners, unsourcedTypes } from "./planners";

/** A default that may have shaped a run's result. */
export interface Assumption {
  readonly code:
    | "made-up-work"
    | "seed-work"
    | "no-work"
    | "default-outcome"
    | "unpriced"
    | "schedule-off"
    | "nothing-emitted"
    | "no-more-work"
    | "thin-samples"
    | "no-samples"
    | "never-seen"
    | "outlasted"
    | "over-capacity"
    | "never-fired";
  readonly message: string;
  /** How to replace the default with what is true. */
  readonly mend: string;
  /** All the workstations that it is about; the message may name only some. */
  readonly workstations?: readonly string[];
}

/** The part of a run's metrics that says what took place at all. */
interface Activity {
  readonly workstations: readonly { readonly name: string; readonly dispatches: number }[];
  readonly workTypes: readonly { readonly name: string; readonly finished: number; readonly unfinished: number }[];
}

function about(
  stations: readonly Station[],
  code: Assumption["code"],
  message: (names: string) => string,
  mend: string,
): Assumption[] {
  const workstations = stations.map(({ name }) => name);
  return stations.length > 0 ? [{ code, message: message(listNames(workstations)), mend, workstations }] : [];
}

function defaultOutcomes(fired: readonly Station[], { scenario, script }: Model): Assumption[] {
  if (scenario.unmatched) return [];
  const rulesOf = ({ index }: Station) => at(script.stationRules, index);
  const open = fired.filter((station) => rulesOf(station).some(({ rule }) => rule.id === undefined));
  const timesOut = ({ deadlineMs = Infinity }: Station): boolean => deadlineMs < DEFAULT_DURATION_MS;
  const duration = spanText(DEFAULT_DURATION_MS);
  const label = open.some(({ routes }) => routes.labels.size > 0) ? " (a classifier took its first label)" : "";

  function describe(stations: readonly Station[], fate: string): Assumption[] {
    const hasOwnRules = stations.some((station) => rulesOf(station).length > 1);
    return about(
      stations,
      "default-outcome",
      (names) => `Every dispatch of ${names} ${hasOwnRules ? "that no rule matched " : ""}${fate}.`,
      "Give them rules in a scenario. `factory-emulator init` prints one to start from.",
    );
  }

  return [
    ...describe(
      open.filter((station) => !timesOut(station)),
      `was accepted after ${duration}${label}`,
    ),
    ...describe(open.filter(timesOut), `timed out, since the default duration of ${duration} is past its deadline`),
  ];
}

/** Whether a run's cost lacks that of some tokens, which have no price. */
export function leavesOutTokens(
  model: Model,
  run: Pick<Activity, "workstations"> & { readonly tokens?: unknown },
): boolean {
  const { tokens, workstations } = run;
  return !!tokens && model.net.stations.some((one) => workstations[one.index]?.dispatches && isUnpriced(one, model));
}

function unpriced(fired: readonly Station[], model: Model): Assumption[] {
  const stations = fired.filter((station) => isUnpriced(station, model));
  const models = [...new Set(stations.flatMap(({ modelText }) => modelText ?? []))];
  return about(
    stations,
    "unpriced",
    (names) => `The tokens of ${names} are unpriced, so the cost is not known.`,
    models.length > 0
      ? `Give \`prices\` a row for ${listNames(models)}.`
      : "Give their workers a `model` that is in `prices`.",
  );
}

function neverFired(idle: readonly Station[], { net }: Model, { workTypes }: Activity): Assumption[] {
  const seen = new Set(
    workTypes.flatMap(({ name, finished, unfinished }) => (finished + unfinished > 0 ? [name] : [])),
  );
  const wanted = new Set(idle.flatMap(({ inputs }) => inputs.map(({ workType }) => workType)));
  const missing = [...unsourcedTypes(net)].filter((type) => wanted.has(type) && !seen.has(type.name));
  const supply = `No route creates Work of type ${listNames(
    missing.map(({ name }) => name),
    "or",
  )}: submit some, or give the station that writes it a \`spawn\` or \`submit\`.`;
  return about(
    idle,
    "never-fired",
    (names) => `${names} never fired.`,
    missing.length > 0 ? supply : "To try those paths, script the outcomes or the Work that lead to them.",
  );
}

/** The defaults at a Factory's stations that a run leaned on, and the stations of which it says nothing. */
export function stationAssumptions(model: Model, metrics: Activity): Assumption[] {
  const { net, script } = model;
  const dispatches = new Map(metrics.workstations.map(({ name, dispatches }) => [name, dispatches]));
  const hasFired = ({ name }: Station): boolean => (dispatches.get(name) ?? 0) > 0;
  const isOff = ({ schedule }: Station): boolean => schedule !== undefined && script.untilMs === undefined;
  const isUnfedPoller = ({ definition }: Station): boolean =>
    definition.behavior === "POLLER" && script.arrivals.length === 0;
  const silent = [...findPlanners(net).keys()].filter(
    (station) => hasFired(station) && emittedBatches(station, model).length === 0,
  );
  return [
    ...defaultOutcomes(net.stations.filter(hasFired), model),
    ...unpriced(net.stations.filter(hasFired), model),
    ...about(
      net.stations.filter(isOff),
      "schedule-off",
      (names) => `Schedules were off, so ${names} did not run.`,
      "Set an end, such as `--until 8h`, to turn them on.",
    ),
    ...about(
      silent,
      "nothing-emitted",
      (names) => `${names} emitted no Work, though the Factory counts on it.`,
      "Add a `spawn` to the accepted outcome. `factory-emulator init` prints a stub.",
    ),
    ...about(
      net.stations.filter(isUnfedPoller),
      "nothing-emitted",
      (names) => `Polling by ${names} brought no Work.`,
      "Feed it with `arrivals` in a scenario.",
    ),
    ...neverFired(
      net.stations.filter((station) => canDispatch(station) && !hasFired(station) && !isOff(station)),
      model,
      metrics,
    ),
  ];
}
