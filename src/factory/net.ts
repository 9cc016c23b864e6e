import { at, known } from "../common/collections";
import { parseDuration } from "../common/duration";
import { getOwn } from "../common/json";
import { type Arguments, fillIn, type GivenArguments, positiveInteger, resolveArguments } from "./arguments";
import { type Claims, compileClaims, type Pool } from "./claims";
import { type Declarations, declarationsOf } from "./declarations";
import { type FactoryDefinition, type FactoryResource, type FactoryWorkstation, stationKind } from "./definition";
import type { Constraint } from "./guards/guard";
import { compileLane, type Lane } from "./guards/inference-throttle";
import { GUARDS, isObserved } from "./guards/registry";
import { compilePlaces, type Place, type Places, placeAt } from "./places";
import { compileRoutes, type Routes } from "./routes";
import { compileSchedule, type Schedule } from "./schedule";

export type { Claim, Pool } from "./claims";

export interface Station extends Claims {
  readonly index: number;
  readonly name: string;
  readonly definition: FactoryWorkstation;
  readonly kind: "logical" | "approval" | "worker";
  readonly worker: string | undefined;
  /** The consumed inputs, in authored order. Their indexes are called slots. */
  readonly inputs: readonly Place[];
  readonly constraints: readonly Constraint[];
  readonly routes: Routes;
  readonly lanes: readonly Lane[];
  readonly schedule: Schedule | undefined;
  readonly preservesInput: boolean;
  readonly deadlineMs: number | undefined;
  readonly maxRetries: number | undefined;
  readonly maxEmitted: number | undefined;
}

/** A checked Factory with every name resolved and every default filled in. */
export interface Net extends Places {
  readonly factory: FactoryDefinition;
  readonly pools: readonly Pool[];
  readonly stations: readonly Station[];
}

/** What a scenario may change of a Factory. */
export interface NetOptions {
  readonly args?: GivenArguments;
  readonly capacities?: Readonly<Record<string, number>>;
  readonly workerResources?: boolean;
}

interface Context extends Places {
  readonly declared: Declarations;
  readonly args: Arguments;
  readonly pools: ReadonlyMap<FactoryResource | undefined, Pool>;
  readonly lanes: readonly Lane[];
  readonly workerResources: boolean;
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

function maxEmitted({ limits = {} }: FactoryWorkstation, args: Arguments): number | undefined {
  const authored = limits.maxGeneratedWorkItems || undefined;
  const argument = positiveInteger(args, limits.maxGeneratedWorkItemsArgument);
  if (argument === undefined) return authored;
  return Math.min(authored ?? Infinity, argument + (limits.maxGeneratedWorkItemsArgumentOffset ?? 0));
}

function compileStation(definition: FactoryWorkstation, index: number, context: Context): Station {
  const { args } = context;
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
  return {
    index,
    name: definition.name,
    definition,
    kind,
    worker: worker?.name,
    inputs,
    constraints: compileConstraints(definition, context),
    routes: compileRoutes(definition, inputs, context),
    listedClaims,
    claims,
    lanes: context.lanes.filter((lane) => worker && lane.covers(worker)),
    schedule: definition.cron && compileSchedule(definition.cron, args),
    preservesInput: definition.workPropagation?.mode === "PRESERVE_INPUT",
    deadlineMs: kind === "worker" ? deadlinesMs.find((ms) => ms > 0) : undefined,
    maxRetries: definition.limits?.maxRetries || undefined,
    maxEmitted: maxEmitted(definition, args),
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
  const context: Context = {
    ...places,
    declared: declarationsOf(factory),
    args,
    pools,
    lanes: (factory.guards ?? []).map((guard, index) => compileLane(guard, index, args)),
    workerResources: options.workerResources === true,
  };
  const stations = (factory.workstations ?? []).map((station, index) => compileStation(station, index, context));
  return { factory, pools: [...pools.values()], stations, ...places };
}
