import { allRoutes, canDispatch, intakesOf } from "../../kernel";
import type { FactoryWorker, Net, Route, ScenarioOutcome, Station, Verdict } from "../../model";

/** One way in which a station's dispatch can end. */
export interface Exit {
  /** As coverage lists it. */
  readonly name: string;
  /** The fields that script it. */
  readonly outcome: ScenarioOutcome;
  readonly routes: readonly Route[];
  readonly isSuccess: boolean;
}

export type Ending = Pick<Verdict, "result" | "label"> & { readonly failure?: ScenarioOutcome["failure"] };

const VERBS = { accepted: "accepts", continued: "continues", rejected: "rejects", failed: "fails" } as const;
const FAILURE_VERBS = { terminal: "fails terminally", retryable: "times out", throttle: "is throttled" } as const;

export function exitName({ result, label, failure }: Ending): string {
  if (failure) return `${failure} failure`;
  return label === undefined ? result : `label ${label}`;
}

/** `review rejects`, as a story has it. */
export function deed(station: Station, { result = "accepted", label, failure }: ScenarioOutcome | Ending): string {
  if (station.kind === "logical") return `${station.name} fires`;
  if (failure) return `${station.name} ${FAILURE_VERBS[failure]}`;
  if (label !== undefined) return `${station.name} answers ${label}`;
  return `${station.name} ${VERBS[result === "pending" ? "accepted" : result]}`;
}

function exit(ending: Ending, routes: readonly Route[]): Exit {
  const { result, label, failure } = ending;
  const outcome = failure ? { failure } : label === undefined ? { result } : { label };
  return { name: exitName(ending), outcome, routes, isSuccess: result === "accepted" };
}

/** The hosted runtime reads a rejection only from a stop token or an envelope, and never from a script. */
function mayReject({ definition }: Station, worker: FactoryWorker | undefined): boolean {
  if (definition.onRejection?.length || definition.behavior === "REPEATER") return true;
  if (worker?.type === "SCRIPT_WORKER" || definition.classificationRoutes?.length) return false;
  return (
    definition.outcomeFormat === "decision-envelope" || Boolean(worker?.stopToken && !definition.stopWords?.length)
  );
}

/** The indexes of the planners whose count markers a station spends. */
export function markerSources({ constraints }: Station): number[] {
  return constraints.flatMap((constraint) => (constraint.kind === "filter" ? (constraint.marker?.station ?? []) : []));
}

function leadAlike(a: readonly Route[], b: readonly Route[]): boolean {
  return a.length === b.length && a.every(({ place }, index) => place === b[index]?.place);
}

/**
 * Whether Work can get further down the failure's route by a result that `maxRetries` does not count. It keeps its count
 * in a finished state, from which a station may bring it back.
 */
export function mayOutlastBreaker({ countsPlainFailures, routes }: Station, net: Net): boolean {
  const places = new Set(countsPlainFailures ? routes.failed.map(({ place }) => place) : []);
  for (const { isFinished, index } of places) {
    if (!isFinished) return true;
    for (const { station } of intakesOf(net, index))
      for (const { place } of station.kind === "logical" ? station.routes.accepted : allRoutes(station))
        places.add(place);
  }
  return false;
}

/** Those tags tell a rejection, a continuation and a failure apart, even where all take one route. */
function readsRuntimeTags({ stations }: Net): boolean {
  return stations.some(({ constraints }) => constraints.some(({ reads }) => reads === "runtime-tags"));
}

/** A rejection that takes the failure's route differs only in that maxRetries does not count it, and in its tag. */
function rejectionDiffers(station: Station, net: Net): boolean {
  const { routes, definition } = station;
  return (
    !leadAlike(routes.rejected, routes.failed) ||
    Boolean(definition.onRejection?.length) ||
    mayOutlastBreaker(station, net) ||
    readsRuntimeTags(net)
  );
}

function workerOf(station: Station, { factory }: Net): FactoryWorker | undefined {
  return factory.workers?.find(({ name }) => station.isRunBy(name));
}

/** What a scenario could script at a station to some effect, but what the hosted runtime never gives there. */
export function untriedResult(station: Station, net: Net): "fails" | "rejects" | undefined {
  if (station.kind === "logical" || !canDispatch(station)) return undefined;
  const worker = workerOf(station, net);
  if (station.kind === "approval" || worker?.type === "LOGICAL_MOVE") return "fails";
  return rejectionDiffers(station, net) && !mayReject(station, worker) ? "rejects" : undefined;
}

/** The ways that can happen and that differ in what follows. The plainest come first. */
export function exitsOf(station: Station, net: Net): Exit[] {
  const { routes, definition, kind } = station;
  if (!canDispatch(station)) return [];
  const successes =
    routes.labels.size > 0
      ? [...routes.labels].map(([label, outputs]) => exit({ result: "accepted", label }, outputs))
      : [exit({ result: "accepted" }, routes.accepted)];
  const rejected = exit({ result: "rejected" }, routes.rejected);
  if (kind === "approval") return [...successes, rejected];
  const worker = workerOf(station, net);
  if (kind === "logical" || worker?.type === "LOGICAL_MOVE") return successes;
  const rejects = mayReject(station, worker);
  const continues = definition.onContinue?.length || (rejects && readsRuntimeTags(net));
  const when = (isPossible: unknown, way: Exit): Exit[] => (isPossible ? [way] : []);
  return [
    ...successes,
    exit({ result: "failed" }, routes.failed),
    ...when(rejects && rejectionDiffers(station, net), rejected),
    ...when(continues, exit({ result: "continued" }, routes.continued)),
    ...when(
      !leadAlike(routes.terminal, routes.failed),
      exit({ result: "failed", failure: "terminal" }, routes.terminal),
    ),
    ...when(station.inputs.length > 0, exit({ result: "failed", failure: "retryable" }, routes.requeued)),
    ...when(station.throttles.length > 0, exit({ result: "failed", failure: "throttle" }, routes.requeued)),
  ];
}

/** A retryable or throttled failure, which only puts the inputs back. */
export function isRequeue({ outcome: { failure } }: Exit): boolean {
  return failure === "retryable" || failure === "throttle";
}
