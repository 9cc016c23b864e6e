import { at } from "../../../common";
import { nameTies } from "../../../kernel";
import type { HostedBatch, HostedWorkItem, Net, Place, Submission } from "../../../model";
import type { WayIn } from "../ways-in";

const TAG_FIELD = /^\.Tags\["(.*)"\]$/s;

export function madeUpName({ workType }: Place, number: number | string): string {
  return `${workType.name.slice(0, 128)}-${number}`;
}

/** The fields on which some station compares its inputs. */
export function comparedFields({ stations }: Net): string[] {
  return [
    ...new Set(stations.flatMap(({ constraints }) => constraints.flatMap((c) => (c.kind === "equal" ? c.field : [])))),
  ];
}

/** One delivery by a way in. Its Work agrees on all that guards compare, and differs in that from other copies. */
function batchesOf({ places, children }: WayIn, copy: number, childCount: number, net: Net): HostedBatch[] {
  const sharedName = madeUpName(at(places, 0), copy);
  const fields = comparedFields(net);
  const tags = fields.flatMap((field) => TAG_FIELD.exec(field)?.[1] ?? []).map((key) => [key, sharedName]);
  const item = (name: string, place: Place): HostedWorkItem => ({
    name,
    workTypeName: place.workType.name,
    ...(place !== place.workType.initial && { state: place.state }),
    ...(tags.length > 0 && { tags: Object.fromEntries(tags) }),
    ...(fields.includes(".Payload") && { payload: sharedName }),
  });
  // The names in one batch must differ, so namesakes come in batches of their own.
  const areNamesakes = places.length > 1 && net.stations.some((station) => nameTies(station).length > 0);
  const groups = areNamesakes ? places.map((place) => [place]) : [places];
  const isRepeated = (place: Place): boolean => places.find(({ workType }) => workType === place.workType) !== place;
  const nameOf = (place: Place): string =>
    areNamesakes ? sharedName : madeUpName(place, isRepeated(place) ? `${copy}-${place.index}` : copy);
  return groups.map((group) => {
    const offspring = children
      .filter(({ parent }) => group.includes(parent))
      .flatMap(({ parent, child }) =>
        Array.from({ length: childCount }, (_, n) => ({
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
      ...(areNamesakes && { currentChainingTraceId: `trace-${sharedName}` }),
      works: [...group.map((place) => item(nameOf(place), place)), ...offspring.map(({ work }) => work)],
      ...(relations.length > 0 && { relations }),
    };
  });
}

/** The same, in the plainest form that holds it. */
export function madeUpWork(way: WayIn, copy: number, childCount: number, net: Net): Submission[] {
  const batches = batchesOf(way, copy, childCount, net);
  const [only, ...others] = batches.flatMap((batch) => batch.works);
  if (!only || others.length > 0 || only.payload !== undefined) return batches;
  const { name, workTypeName, state, tags } = only;
  return [{ name, workType: workTypeName, ...(typeof state === "string" && { state }), ...(tags && { tags }) }];
}
