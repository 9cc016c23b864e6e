import { addTo, at, oncePer } from "../../common";
import { allRoutes, nameTies } from "../../kernel";
import type { Net, Place, Station, WorkType } from "../../model";

/** Work that a Factory counts on a station to emit. */
export interface ExpectedWork {
  readonly workType: WorkType;
  /** A join waits for one of these under the lead's name. */
  readonly isNamesake: boolean;
}

/** The types that stations take but no route creates, so that their Work must be submitted or emitted. */
export const unsourcedTypes = oncePer(({ stations }: Net): ReadonlySet<WorkType> => {
  const types = new Set(stations.flatMap(({ inputs }) => inputs.map(({ workType }) => workType)));
  for (const station of stations) {
    for (const { place, continues } of allRoutes(station)) {
      if (continues === undefined && !place.isFinished) types.delete(place.workType);
    }
  }
  return types;
});

function namedBySpawnedBy({ stations, workTypes }: Net): [Station, ExpectedWork][] {
  return stations
    .flatMap(({ definition }) => definition.inputs ?? [])
    .flatMap(({ workType: typeName, guards = [] }) =>
      guards.flatMap(({ spawnedBy }): [Station, ExpectedWork][] => {
        const planner = spawnedBy ? stations.find(({ name }) => name === spawnedBy) : undefined;
        const workType = workTypes.get(typeName);
        return planner && workType ? [[planner, { workType, isNamesake: false }]] : [];
      }),
    );
}

/** A type, and all that routes may create from its Work, however indirectly. */
function offspringOf(type: WorkType, { stations }: Net): Set<WorkType> {
  const types = new Set([type]);
  for (const source of types) {
    const makers = stations.filter(({ inputs }) => inputs.some(({ workType }) => workType === source));
    for (const { place, continues } of makers.flatMap(allRoutes)) {
      if (continues === undefined && !place.isFinished) types.add(place.workType);
    }
  }
  return types;
}

/** The worker station that brings Work to a place from elsewhere. */
function feederOf(waiting: Place, { stations }: Net): Station | undefined {
  return stations.find(
    ({ kind, inputs, routes }) =>
      kind === "worker" && !inputs.includes(waiting) && routes.accepted.some(({ place }) => place === waiting),
  );
}

/**
 * A join on names may wait for a signal: Work that no route creates, that the join uses up, and that is not where the
 * waiting Work came from. Only the worker before the join can have emitted it.
 */
function awaitedAtJoins(net: Net): [Station, ExpectedWork][] {
  const unsourced = unsourcedTypes(net);
  return net.stations.flatMap((join) => {
    const carried = new Set(join.routes.accepted.map(({ place }) => place.workType));
    return nameTies(join).flatMap((tie) => {
      const places = tie.map((slot) => at(join.inputs, slot));
      const waiting = places.find(({ workType }) => carried.has(workType));
      const planner = waiting && feederOf(waiting, net);
      if (!planner) return [];
      return places
        .filter(({ workType }) => unsourced.has(workType) && !carried.has(workType))
        .filter(({ workType }) => !offspringOf(workType, net).has(waiting.workType))
        .map(({ workType }): [Station, ExpectedWork] => [planner, { workType, isNamesake: true }]);
    });
  });
}

/** The stations that a Factory shows to be planners, each with the Work that is expected of it, where that shows too. */
export const findPlanners = oncePer((net: Net): ReadonlyMap<Station, readonly ExpectedWork[]> => {
  const planners = new Map<Station, ExpectedWork[]>();
  for (const station of net.stations) if (station.maxEmitted !== undefined) planners.set(station, []);
  for (const [station, expected] of [...awaitedAtJoins(net), ...namedBySpawnedBy(net)]) {
    const isNew = !planners.get(station)?.some(({ workType }) => workType === expected.workType);
    if (isNew && expected.workType.initial) addTo(planners, station, expected);
  }
  return planners;
});
