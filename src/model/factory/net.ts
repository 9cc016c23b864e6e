import { at, getOwn, known, oncePer, parseDuration } from "../../common";
import {
  type Arguments,
  fillIn,
  type GivenArguments,
  isSecret,
  positiveInteger,
  resolveArguments,
  takesSecret,
} from "./arguments";
import { type Calendar, type CalendarDefinition, commonHours, compileCalendar, type NextOpening } from "./calendars";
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
import { argumentsOver, type OwnArguments } from "./own-arguments";
import { compilePlaces, type Place, type Places, placeAt } from "./places";
import { compileQuotas, type Price, type Quota, type QuotaDefinition } from "./quotas";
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
  /** Of its worker's model. */
  readonly price: Price | undefined;
  readonly quotas: readonly Quota[];
  /** Its own and its pools'. `opensAtMs` is when all are open, and undefined without any. */
  readonly calendars: readonly Calendar[];
  readonly opensAtMs: NextOpening | undefined;
  /** The station as it is for Work with arguments of its own. */
  under(own: OwnArguments): Station;
  /** Set where those give it another worker, throttle or quota, so that such Work must queue apart. Never shown. */
  readonly lane: string | undefined;
}

/** A checked Factory with every name resolved and every default filled in. */
export interface Net extends Places {
  readonly factory: FactoryDefinition;
  readonly ruleSet: RuleSet;
  readonly pools: readonly Pool[];
  readonly stations: readonly Station[];
  readonly quotas: readonly Quota[];
}

/** What a scenario may change of a Factory. */
export interface NetOptions {
  readonly args?: GivenArguments;
  readonly capacities?: Readonly<Record<string, number>> | undefined;
  readonly workerResources?: boolean;
  readonly schemaVersion?: string;
  readonly ruleSet?: RuleSetName;
  readonly prices?: Readonly<Record<string, Price>>;
  readonly quotas?: readonly QuotaDefinition[];
  readonly calendars?: readonly CalendarDefinition[];
}

const DEFAULT_MAX_RETRIES = 3;

interface Context extends Places {
  readonly declared: Declarations;
  readonly args: Arguments;
  readonly pools: ReadonlyMap<FactoryResource | undefined, Pool>;
  readonly throttles: readonly Throttle[];
  readonly prices: NetOptions["prices"];
  readonly quotas: readonly Quota[];
  readonly stationCalendars: ReadonlyMap<string, readonly Calendar[]>;
  readonly poolCalendars: readonly (readonly Calendar[])[];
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

function compileRunner(definition: FactoryWorkstation, worker: FactoryWorker | undefined, context: Context) {
  const { args } = context;
  const runner = worker && takesSecret(definition.worker, args) ? { name: known(definition.worker) } : worker;
  const model = fillIn(worker?.model, args);
  // In a scenario that was given out, a secret model goes by the worker's own text.
  const alias = takesSecret(worker?.model, args) ? worker?.model : undefined;
  const isItsModel = (name: string | undefined): boolean =>
    name === model || (alias !== undefined && (name === alias || (!!model && fillIn(name, args) === model)));
  const { listedClaims, claims } = compileClaims(
    definition.resources,
    context.workerResources ? worker?.resources : undefined,
    (name) => context.pools.get(context.declared.pools.get(name)),
  );
  const calendars = [
    ...(context.stationCalendars.get(definition.name) ?? []),
    ...claims.flatMap(({ pool }) => at(context.poolCalendars, pool.index)),
  ];
  return {
    worker: runner?.name,
    isRunBy: (name: string) => name === worker?.name,
    runner,
    modelText: takesSecret(runner?.model, args) ? runner?.model : fillIn(runner?.model, args),
    attemptKind: attemptKind(definition, worker),
    listedClaims,
    claims,
    throttles: context.throttles.filter((throttle) => worker && throttle.covers(worker, args)),
    price: [model, alias].flatMap((name) => (name && getOwn(context.prices, name)) || [])[0],
    quotas: context.quotas.filter((quota) =>
      quota.worker === undefined ? isItsModel(quota.model) : quota.worker === worker?.name,
    ),
    calendars,
    opensAtMs: calendars.length > 0 ? commonHours(calendars) : undefined,
  };
}

/** All of a station that arguments have a say in, and the key of its lane. */
function compileSettings(definition: FactoryWorkstation, context: Context) {
  const { args, ruleSet } = context;
  const hasWorker = stationKind(definition) === "worker";
  const worker = hasWorker ? context.declared.workers.get(fillIn(definition.worker, args) ?? "") : undefined;
  const deadlinesMs = [definition.limits?.maxExecutionTime, worker?.timeout].map((text) =>
    Math.ceil(parseDuration(fillIn(text, args) ?? "") ?? 0),
  );
  const mostEmitted = maxEmitted(definition, args);
  const settings = {
    ...compileRunner(definition, worker, context),
    constraints: compileConstraints(definition, context),
    schedule: definition.cron && compileSchedule(definition.cron, args),
    deadlineMs: hasWorker ? (deadlinesMs.find((ms) => ms > 0) ?? ruleSet.defaultDeadlineMs) : undefined,
    isDeadlineAuthored: deadlinesMs.some((ms) => ms > 0),
    maxEmitted: mostEmitted,
    maxEmittedText: isSecret(definition.limits?.maxGeneratedWorkItemsArgument, args) ? REDACTED : `${mostEmitted}`,
  };
  const gates = [settings.throttles, settings.quotas].map((list) => list.map(({ index }) => index));
  return { settings, lane: JSON.stringify([worker?.name, gates]) };
}

function compileStation(definition: FactoryWorkstation, index: number, context: Context): Station {
  const { ruleSet } = context;
  const inputs = (definition.inputs ?? [])
    .filter((input) => !isObserved(input))
    .map((input) => placeAt(context, input));
  const routes = compileRoutes(definition, inputs, context);
  const acceptedRoutes = ruleSet.cleansUp ? [routes.accepted, ...routes.labels.values()] : [];
  const { settings, lane: usualLane } = compileSettings(definition, context);
  const station: Station = {
    index,
    name: definition.name,
    definition,
    kind: stationKind(definition),
    inputs,
    routes,
    ...settings,
    preservesInput: definition.workPropagation?.mode === "PRESERVE_INPUT",
    maxRetries: definition.limits?.maxRetries || DEFAULT_MAX_RETRIES,
    countsPlainFailures: ruleSet.countsPlainFailures || Boolean(definition.limits?.maxRetries),
    isGated: ruleSet.gatesEveryStation || hasUnguardedInitialInput(definition, context),
    consumesAccepted: ruleSet.consumesWithoutOutputs || settings.claims.length > 0,
    cleanUps: compileCleanUps(definition.name, acceptedRoutes, context.places),
    lane: undefined,
    under: oncePer((own: OwnArguments): Station => {
      const { settings, lane } = compileSettings(definition, { ...context, args: argumentsOver(context.args, own) });
      return { ...station, ...settings, lane: lane === usualLane ? undefined : `${index} ${lane}` };
    }),
  };
  return station;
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
  const declared = declarationsOf(factory);
  const { prices, calendars = [] } = options;
  const quotas = compileQuotas(options.quotas);
  const calendarOf = (name: string, isIts: (calendar: CalendarDefinition) => boolean): Calendar[] =>
    compileCalendar(name, calendars.filter(isIts));
  const context: Context = {
    ...places,
    declared,
    prices,
    quotas,
    stationCalendars: new Map(
      calendars.map(({ workstation: name = "" }) => [name, calendarOf(name, (one) => one.workstation === name)]),
    ),
    poolCalendars: [...pools.keys()].map((resource) =>
      calendarOf(resource.name, ({ pool }) => pool !== undefined && declared.pools.get(pool) === resource),
    ),
    args,
    pools,
    throttles: (factory.guards ?? []).map(compileThrottle),
    workerResources: options.workerResources ?? ruleSet.countsWorkerPools,
    ruleSet,
  };
  const stations = (factory.workstations ?? []).map((station, index) => compileStation(station, index, context));
  return { factory, ruleSet, pools: [...pools.values()], stations, quotas, ...places };
}
