import { addTo, at } from "../../common";
import type { FactoryEventWork } from "../../events";
import type { BatchTemplate, HostedRelation, HostedWorkItem, Net } from "../../model";
import type { ObservedDispatch } from "./observe";

/** A Work's state, unless it is the one that it would get anyway. */
export function statedState({ workTypeName, state }: FactoryEventWork, net: Net | undefined): { state?: string } {
  return state && state.name !== net?.workTypes.get(workTypeName)?.initial?.state ? { state: state.name } : {};
}

/** Like items as one with a count, in a fixed order, so that batches of one make-up give equal templates. */
function counted(items: readonly HostedWorkItem[]): BatchTemplate["works"] {
  const groups = new Map<string, HostedWorkItem[]>();
  for (const item of items) addTo(groups, JSON.stringify(item), item);
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, copies]) => ({ ...at(copies, 0), ...(copies.length > 1 && { count: copies.length }) }));
}

/**
 * The make-up of what a dispatch emitted, for any lead. A Work named as its lead keeps that, since joins look for it;
 * the other names are made unique. Only relations within the batch can be repeated.
 */
export function spawnOf({ emitted, works: [lead] }: ObservedDispatch, net: Net | undefined): BatchTemplate | undefined {
  const { works = [], relations = [] } = emitted?.payload ?? {};
  if (works.length === 0) return undefined;
  const positions = new Map(works.map(({ name }, position) => [name, position]));
  const links = relations.flatMap(({ type, sourceWorkName, targetWorkName, targetWorkId, requiredState }) => {
    const [source, target] = [positions.get(sourceWorkName), positions.get(targetWorkName)];
    if (type === "SPAWNED_BY" || source === undefined || target === undefined) return [];
    const isWithin = !targetWorkId || targetWorkId === at(works, target).workId;
    return isWithin ? [{ type, source, target, requiredState }] : [];
  });
  const items = works.map((work, position): HostedWorkItem => {
    const { name, workTypeName } = work;
    const stem = links.length > 0 ? `${workTypeName}-${position + 1}` : workTypeName;
    return { name: name === lead?.name ? "{lead}" : `${stem}-{n}`, workTypeName, ...statedState(work, net) };
  });
  if (links.length === 0) return { works: counted(items) };
  const relate = ({ type, source, target, requiredState }: (typeof links)[number]): HostedRelation => ({
    type,
    sourceWorkName: at(items, source).name,
    targetWorkName: at(items, target).name,
    ...(type === "DEPENDS_ON" && requiredState && { requiredState }),
  });
  return { works: items, relations: links.map(relate) };
}
