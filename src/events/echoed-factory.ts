import { validateEcho } from "../../schema/generated/echo.js";
import { isObject } from "../common";
import {
  declarationsOf,
  type FactoryDefinition,
  type FactoryRoute,
  type FactoryWorkstation,
  ROUTE_LISTS,
  TIME_WORK_TYPE,
} from "../model";
import type { FactoryEvent } from "./event";

/** Whether events of this type say which Factory ran. */
export function carriesFactory(type: unknown): boolean {
  return type === "RUN_REQUEST" || type === "INITIAL_STRUCTURE_REQUEST" || type === "FACTORY_CHANGE";
}

/** The first Factory that these events carry. */
export function factoryIn(events: readonly FactoryEvent[]): FactoryDefinition | undefined {
  const payload: unknown = events.find(({ type }) => carriesFactory(type))?.payload;
  return isObject(payload) ? (payload.factory as FactoryDefinition) : undefined;
}

/** Hosted adds a station of its own, which drops the time Work that has expired. */
export function isHousekeeping(workstation: string): boolean {
  return workstation.startsWith(`${TIME_WORK_TYPE}:`);
}

/**
 * The Factory that an event carries, or undefined if that is no Factory. Hosted echoes the net that it compiled, where
 * pools and time are places. Those are turned back, and every route that is left names a place.
 */
export function readEchoedFactory(echo: unknown): FactoryDefinition | undefined {
  if (!validateEcho(echo)) return undefined;
  const factory = { ...(echo as FactoryDefinition) };
  factory.workTypes &&= factory.workTypes.filter(({ name }) => name !== TIME_WORK_TYPE);
  const { states, pools } = declarationsOf(factory);
  const isPlace = ({ workType, state }: FactoryRoute): boolean => states.get(workType)?.has(state) === true;
  const placesIn = (list: readonly FactoryRoute[]): FactoryRoute[] => [list].flat().filter(isPlace);

  function asAuthored({ ...station }: FactoryWorkstation): FactoryWorkstation {
    const arcs = [station.inputs ?? []].flat().filter((input) => !isPlace(input) && pools.has(input.workType));
    if (arcs.length > 0) station.resources ??= arcs.map(({ workType }) => ({ name: workType, capacity: 1 }));
    for (const list of ROUTE_LISTS) station[list] &&= placesIn(station[list]);
    station.classificationRoutes &&= station.classificationRoutes.map(({ ...labelled }) => {
      labelled.outputs &&= placesIn(labelled.outputs);
      return labelled;
    });
    return station;
  }

  factory.workstations &&= factory.workstations.filter(({ name }) => !isHousekeeping(name)).map(asAuthored);
  return factory;
}
