import { at, getOwn, known, parseDuration } from "../../common";
import {
  type Arguments,
  fillIn,
  type GivenArguments,
  isSecret,
  positiveInteger,
  resolveArguments,
  takesSecret,
} from "./arguments";
import { type Claims, compileClaims, type Pool } from "./claims";
import { compileCleanUps } from "./clean-up";
import { type Declarations, declarationsOf } from "./declarations";
import {
  type FactoryDefinition,
  type FactoryResource,
  type FactoryWorker,
  type FactoryWorkstation,
  stationKind,
} from "./definition";
import type { Constraint } from "./guards/guard";
import { compileThrottle, type Throttle } from "./guards/inference-throttle";
import { GUARDS, isObserved } from "./guards/registry";
import { compilePlaces, type Place, type Places, placeAt } from "./places";
import { compileRoutes, type Route, type Routes } from "./routes";
import { RULE_SETS, type RuleSet, type RuleSetName, ruleSetName } from "./rule-set";
import { compileSchedule, type Schedule } from "./schedule";
import { REDACTED } from "./secrets";

export type { Claim, Pool } from "./claims";

export interface Station extends Claims {
  readonly index: number;
  readonly name: string;
  readonly definition: FactoryWorkstation;
  readonly kind: "logical" | "approval" | "worker";
  /** To be shown: where a sensitive argument names the worker, it is the `${name}` as written. */
  readonly worker: string | undefined;
  isRunBy(worker: string): boolean;
  /** Its worker's definition. Of one that a sensitive argument names, nothing but `worker`. */
  readonly runner: FactoryWorker | undefined;
  /** Its worker's model, to be shown like `worker`. */
  readonly modelText: string | undefined;
  /** Which attempt events its dispatches have, if any. */
  readonly attemptKind: "script" | "inference" | "agent" | "other" | undefined;
  /** The consumed inputs, in authored order. Their indexes are called slots. */
  readonly inputs: readonly Place[];
  readonly constraints: readonly Constraint[];
  readonly routes: Routes;
  readonly throttles: readonly Throttle[];
  readonly schedule: Schedule | undefined;
  readonly preservesInput: boolean;
  readonly deadlineMs: number | undefined;
  readonly isDeadlineAuthored: boolean;
  /** How many failures in a row trip the breaker. */
  readonly maxRetries: number;
  /** Whether a failure without a class is among those. */
  readonly countsPlainFailures: boolean;
  /** Whether it takes only Work whose dependencies hold. */
  readonly isGated: boolean;
  /** Whether an accepted outcome with no outputs uses the Work up, rather than leaving it unroutable. */
  readonly consumesAccepted: boolean;
  /** By accepted route: the places from which it removes waiting Work of the lead's name and trace. */
  readonly cleanUps: ReadonlyMap<readonly Route[], readonly Place[]>;
  readonly maxEmitted: number | undefined;
  /** `maxEmitted`, for a message. */
  readonly maxEmittedText: string;
}

/** A checked Factory with every name resolved and every default filled in. */
export interface Net extends Places {
  readonly factory: FactoryDefinition;
  readonly ruleSet: RuleSet;
  readonly pools: readonly Pool[];
  readonly stations: readonly Station[];
}

/** What a scenario may change of a Factory. */
interface NetOptions {
  readonly args?: GivenArguments;
  readonly capacities?: Readonly<Record<string, number>> | undefined;
  readonly workerResources?: boolean;
  readonly schemaVersion?: string;
  readonly ruleSet?: RuleSetName;
}

const DEFAULT_MAX_RETRIES = 3;

interface Context extends Places {
  readonly declared: Declarations;
  readonly args: Arguments;
  readonly pools: ReadonlyMap<FactoryResource | undefined, Pool>;
  readonly throttles: readonly Throttle[];
  readonly workerResources: boolean;
  readonly ruleSet: RuleSet;
}

function compileConstraints(station: FactoryWorkstation, context: Context): Constraint[] {
  const inputs = station.inputs ?? [];
  const consumed = [...inputs.keys()].filter((input) => !isObserved(at(inputs, input)));
  const site = {
    station,
    args: context.args,
    stationIndexes: context.declared.stationIndexes,
    slotOf: (input: number) => consumed.indexOf(input),
    placeOf: (input: number) => placeAt(context, at(inputs, input)),
  };
  return [
    ...(station.guards ?? []).map((guard) => ({ guard, input: undefined })),
    ...inputs.flatMap(({ guards = [] }, input) => guards.map((guard) => ({ guard, input }))),
  ].flatMap(({ guard, input }) => known(GUARDS.get(guard.type)).compile(guard, { ...site, input }));
}

/** Hosted puts its dependency gate on each INITIAL input that no other guard stands on. */
function hasUnguardedInitialInput({ inputs = [], guards = [] }: FactoryWorkstation, places: Places): boolean {
  const coversAll = guards.some(({ type }) => GUARDS.get(type)?.coversEveryInput);
  return inputs.some((input, index) => {
    const isGuarded = input.guards?.length || coversAll || (index === 0 && guards.length > 0);
    return !isGuarded && placeAt(places, input).type === "INITIAL";
  });
}

function maxEmitted({ limits = {} }: FactoryWorkstation, args: Arguments): number | undefined {
  const authored = limits.maxGeneratedWorkItems || undefined;
  const argument = positiveInteger(args, limits.maxGeneratedWorkItemsArgument);
  if (argument === undefined) return authored;
  return Math.min(authored ?? Infinity, argument + (limits.maxGeneratedWorkItemsArgumentOffset ?? 0));
}

function attemptKind({ type }: FactoryWorkstation, worker: FactoryWorker | undefined): Station["attemptKind"] {
  if (!worker || worker.type === "POLLER_WORKER" || worker.type === "HOSTED_WORKER") return undefined;
  if (worker.type === "SCRIPT_WORKER") return "script";
  if (type === "INFERENCE_RUN" || type === "MODEL_INVOKE") return "inference";
  return !type || type === "AGENT_RUN" || type === "MODEL_WORKSTATION" ? "agent" : "other";
}

function compileStation(definition: FactoryWorkstation, index: number, context: Context): Station {
  const { args, ruleSet } = context;
  const kind = stationKind(definition);
  const worker = kind === "worker" ? context.declared.workers.get(fillIn(definition.worker, args) ?? "") : undefined;
  const inputs = (definition.inputs ?? [])
    .filter((input) => !isObserved(input))
    .map((input) => placeAt(context, input));
  const { listedClaims, claims } = compileClaims(
    definition.resources,
    context.workerResources ? worker?.resources : undefined,
    (name) => context.pools.get(context.declared.pools.get(name)),
  );
  const deadlinesMs = [definition.limits?.maxExecutionTime, worker?.timeout].map((text) =>
    Math.ceil(parseDuration(fillIn(text, args) ?? "") ?? 0),
  );
  const mostEmitted = maxEmitted(definition, args);
  const routes = compileRoutes(definition, inputs, context);
  const acceptedRoutes = ruleSet.cleansUp ? [routes.accepted, ...routes.labels.values()] : [];
  const runner = worker && takesSecret(definition.worker, args) ? { name: known(definition.worker) } : worker;
  return {
    index,
    name: definition.name,
    definition,
    kind,
    worker: runner?.name,
    runner,
    modelText: takesSecret(runner?.model, args) ? runner?.model : fillIn(runner?.model, args),
    attemptKind: attemptKind(definition, worker),
    isRunBy: (name) => name === worker?.name,
    inputs,
    constraints: compileConstraints(definition, context),
    routes,
    listedClaims,
    claims,
    throttles: context.throttles.filter((throttle) => worker && throttle.covers(worker)),
    schedule: definition.cron && compileSchedule(definition.cron, args),
    preservesInput: definition.workPropagation?.mode === "PRESERVE_INPUT",
    deadlineMs: kind === "worker" ? (deadlinesMs.find((ms) => ms > 0) ?? ruleSet.defaultDeadlineMs) : undefined,
    isDeadlineAuthored: deadlinesMs.some((ms) => ms > 0),
    maxRetries: definition.limits?.maxRetries || DEFAULT_MAX_RETRIES,
    countsPlainFailures: ruleSet.countsPlainFailures || Boolean(definition.limits?.maxRetries),
    isGated: ruleSet.gatesEveryStation || hasUnguardedInitialInput(definition, context),
    consumesAccepted: ruleSet.consumesWithoutOutputs || claims.length > 0,
    cleanUps: compileCleanUps(definition.name, acceptedRoutes, context.places),
    maxEmitted: mostEmitted,
    maxEmittedText: isSecret(definition.limits?.maxGeneratedWorkItemsArgument, args) ? REDACTED : `${mostEmitted}`,
  };
}

/** `factory` must be canonical and valid, as `parseFactory` gives it, and `options` checked against it. */
export function compileNet(factory: FactoryDefinition, options: NetOptions = {}): Net {
  const args = resolveArguments(factory, options.args);
  const pools = new Map(
    (factory.resources ?? []).map((resource, index): [FactoryResource, Pool] => {
      const { name, id = name, capacity } = resource;
      return [
        resource,
        { index, name, capacity: getOwn(options.capacities, name) ?? getOwn(options.capacities, id) ?? capacity },
      ];
    }),
  );
  const places = compilePlaces(factory);
  const ruleSet = RULE_SETS[ruleSetName(options)];
  const context: Context = {
    ...places,
    declared: declarationsOf(factory),
    args,
    pools,
    throttles: (factory.guards ?? []).map((guard, index) => compileThrottle(guard, index, args)),
    workerResources: options.workerResources ?? ruleSet.countsWorkerPools,
    ruleSet,
  };
  const stations = (factory.workstations ?? []).map((station, index) => compileStation(station, index, context));
  return { factory, ruleSet, pools: [...pools.values()], stations, ...places };
}
