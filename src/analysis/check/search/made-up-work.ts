import { at } from "../../../common";
import type { HostedBatch, HostedWorkItem, Net, Place, ScenarioV2 } from "../../../model";
import { nameTies } from "../../summary/stations";
import type { Kit } from "../kits";

const TAG_FIELD = /^\.Tags\["(.*)"\]$/s;

export function madeUpName({ workType }: Place, number: number | string): string {
  return `${workType.name.slice(0, 128)}-${number}`;
}

/** The fields on which some station compares its inputs. */
function comparedFields({ stations }: Net): string[] {
  return [
    ...new Set(stations.flatMap(({ constraints }) => constraints.flatMap((c) => (c.kind === "equal" ? c.field : [])))),
  ];
}

/** One copy of a kit. Its Work agrees on all that guards compare, and differs in that from other copies. */
function batchesOf({ places, broods }: Kit, copy: number, children: number, net: Net): HostedBatch[] {
  const kitName = madeUpName(at(places, 0), copy);
  const fields = comparedFields(net);
  const tags = fields.flatMap((field) => TAG_FIELD.exec(field)?.[1] ?? []).map((key) => [key, kitName]);
  const item = (name: string, place: Place): HostedWorkItem => ({
    name,
    workTypeName: place.workType.name,
    ...(place !== place.workType.initial && { state: place.state }),
    ...(tags.length > 0 && { tags: Object.fromEntries(tags) }),
    ...(fields.includes(".Payload") && { payload: kitName }),
  });
  // The names in one batch must differ, so namesakes come in batches of their own.
  const areNamesakes = places.length > 1 && net.stations.some((station) => nameTies(station).length > 0);
  const groups = areNamesakes ? places.map((place) => [place]) : [places];
  const isRepeated = (place: Place): boolean => places.find(({ workType }) => workType === place.workType) !== place;
  const nameOf = (place: Place): string =>
    areNamesakes ? kitName : madeUpName(place, isRepeated(place) ? `${copy}-${place.index}` : copy);
  return groups.map((group) => {
    const offspring = broods
      .filter(({ parent }) => group.includes(parent))
      .flatMap(({ parent, child }) =>
        Array.from({ length: children }, (_, n) => ({
          parent,
          work: item(madeUpName(child, `${copy}.${n + 1}`), child),
        })),
      );
    const relations = offspring.map(({ parent, work }) => ({
      type: "PARENT_CHILD" as const,
      sourceWorkName: work.name,
      targetWorkName: nameOf(parent),
    }));
    return {
      type: "FACTORY_REQUEST_BATCH",
      ...(areNamesakes && { currentChainingTraceId: `trace-${kitName}` }),
      works: [...group.map((place) => item(nameOf(place), place)), ...offspring.map(({ work }) => work)],
      ...(relations.length > 0 && { relations }),
    };
  });
}

/** So many copies of each kit, in the plainest form that holds them. */
export function madeUpWork(
  kits: readonly Kit[],
  copies: number,
  children: number,
  net: Net,
): ScenarioV2["initialSubmissions"] {
  const batches = Array.from({ length: copies }, (_, index) => index + 1).flatMap((copy) =>
    kits.flatMap((kit) => batchesOf(kit, copy, children, net)),
  );
  const works = batches.flatMap((batch) => batch.works);
  const isPlain =
    works.length === kits.length * copies &&
    new Set(works.map(({ name }) => name)).size === works.length &&
    works.every(({ payload }) => payload === undefined);
  if (!isPlain) return batches;
  return works.map(({ name, workTypeName, state, tags }) => ({
    name,
    workType: workTypeName,
    ...(typeof state === "string" && { state }),
    ...(tags && { tags }),
  }));
}
