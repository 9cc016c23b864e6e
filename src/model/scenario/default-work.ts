import { addTo } from "../../common";
import { type FactoryDefinition, placeId, routeLists } from "../factory/definition";
import { compilePlaces, type Place } from "../factory/places";
import type { FactoryEmulatorInitialSubmission } from "./submission";

/** Counts the stations that Work in a place could lead to, taking every route and supposing that partners come. */
function reachCounter({ workstations = [] }: FactoryDefinition): (start: Place) => number {
  const consumers = new Map<string, { outputs: string[] }[]>();
  for (const station of workstations) {
    const [inputs = [], ...others] = routeLists(station).map(({ routes }) =>
      routes.map(({ workType, state }) => placeId(workType, state)),
    );
    const node = { outputs: others.flat() };
    for (const input of inputs) addTo(consumers, input, node);
  }
  return (start) => {
    const places = new Set([start.id]);
    const reached = new Set<unknown>();
    for (const place of places) {
      for (const station of consumers.get(place) ?? []) {
        reached.add(station);
        for (const output of station.outputs) places.add(output);
      }
    }
    return reached.size;
  };
}

/** The Work to run when none is given: of the DEFAULT handling type, else of the type that reaches most stations. */
export function defaultWork(
  factory: FactoryDefinition,
): Pick<FactoryEmulatorInitialSubmission, "name" | "workType"> | undefined {
  const starts = [...compilePlaces(factory).workTypes.values()].flatMap(({ initial }) => initial ?? []);
  const handled = factory.workTypes?.find(({ handlingBehavior }) => handlingBehavior?.includes("DEFAULT"));
  const reachOf = reachCounter(factory);
  const start =
    starts.find(({ workType }) => workType.name === handled?.name) ??
    starts.map((place) => ({ place, reach: reachOf(place) })).sort((a, b) => b.reach - a.reach)[0]?.place;
  return start && { name: `${start.workType.name.slice(0, 128)}-1`, workType: start.workType.name };
}
