import { isObject } from "../common/json";
import { declarationsOf } from "../factory/declarations";
import {
  type FactoryDefinition,
  type FactoryRoute,
  type FactoryWorkstation,
  ROUTE_LISTS,
  TIME_WORK_TYPE,
} from "../factory/definition";
import { normaliseFactory } from "../factory/normalise";
import { listOf, objectWith, text } from "./shape";

const named = listOf(objectWith({ name: text }));
const routes = listOf(objectWith({ workType: text, state: text }));

/** As much of a Factory as is read here. Its schema would be most of a projection's bundle. */
const outline = objectWith(
  {},
  {
    workTypes: listOf(objectWith({ name: text, states: named })),
    resources: named,
    workers: listOf(objectWith({ name: text }, { resources: named })),
    workstations: listOf(
      objectWith(
        { name: text },
        {
          ...Object.fromEntries(ROUTE_LISTS.map((list) => [list, routes])),
          classificationRoutes: listOf(objectWith({}, { outputs: routes })),
          resources: named,
        },
      ),
    ),
  },
);

/** Hosted adds a station of its own, which drops the time Work that has expired. */
export function isHousekeeping(workstation: string): boolean {
  return workstation.startsWith(`${TIME_WORK_TYPE}:`);
}

/**
 * The Factory that an event carries, in the canonical spelling, or undefined if that is no Factory. Hosted echoes the
 * net that it compiled, where pools and time are places. Those are turned back, and every route left names a place.
 */
export function readEchoedFactory(echo: unknown): FactoryDefinition | undefined {
  const normalised = isObject(echo) ? { name: "factory", ...normaliseFactory(echo) } : undefined;
  if (outline(normalised).length > 0) return undefined;
  const factory = normalised as FactoryDefinition;
  factory.workTypes &&= factory.workTypes.filter(({ name }) => name !== TIME_WORK_TYPE);
  const { states, pools } = declarationsOf(factory);
  const isPlace = ({ workType, state }: FactoryRoute): boolean => states.get(workType)?.has(state) === true;

  function asAuthored(station: FactoryWorkstation): FactoryWorkstation {
    const arcs = station.inputs?.filter((input) => !isPlace(input) && pools.has(input.workType)) ?? [];
    if (arcs.length > 0) station.resources ??= arcs.map(({ workType }) => ({ name: workType, capacity: 1 }));
    for (const list of ROUTE_LISTS) station[list] &&= station[list].filter(isPlace);
    for (const labelled of station.classificationRoutes ?? []) labelled.outputs &&= labelled.outputs.filter(isPlace);
    return station;
  }

  factory.workstations &&= factory.workstations.filter(({ name }) => !isHousekeeping(name)).map(asAuthored);
  return factory;
}
