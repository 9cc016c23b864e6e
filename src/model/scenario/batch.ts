import { at, type Path, quote, repeatedIndexes, suggestion } from "../../common";
import type { Place, Places } from "../factory/places";
import type { BatchItem, Directory } from "./batch-item";
import type { Report } from "./issues";
import { type PlannedRelation, planRelations } from "./relations";
import type { FactoryEmulatorInitialSubmission, HostedBatch, HostedWorkItem, Submission } from "./submission";

/** A request of any form, with its names resolved: what the kernel admits. */
export interface BatchPlan {
  readonly isHosted: boolean;
  readonly requestId: string | undefined;
  readonly traceId: string | undefined;
  readonly items: readonly BatchItem[];
  readonly relations: readonly PlannedRelation[];
}

export function isHostedBatch(submission: object): submission is HostedBatch {
  return "type" in submission || "requestId" in submission;
}

type ItemReport = (code: Parameters<Report>[0], index: number, key: string, message: string) => void;

function resolvePlace(
  places: Places,
  item: FactoryEmulatorInitialSubmission | HostedWorkItem,
  index: number,
  report: ItemReport,
): Place | undefined {
  const isHosted = "workTypeName" in item;
  const typeName = isHosted ? item.workTypeName : item.workType;
  const state = typeof item.state === "object" ? item.state.name : item.state;
  const workType = places.workTypes.get(typeName);
  const place = state === undefined ? workType?.initial : workType?.places.get(state);
  if (place) return place;
  if (!workType) {
    const message = `The work type ${quote(typeName)} is not declared.${suggestion(typeName, places.workTypes.keys())}`;
    report("invalid_selector_reference", index, isHosted ? "workTypeName" : "workType", message);
  } else {
    const lacks = state === undefined ? "INITIAL state, so give one" : `state ${quote(state)}`;
    const message = `The work type ${quote(typeName)} has no ${lacks}.${suggestion(state, workType.places.keys())}`;
    report("invalid_selector_reference", index, "state", message);
  }
  return undefined;
}

function toItem(work: FactoryEmulatorInitialSubmission | HostedWorkItem, place: Place | undefined): BatchItem {
  const { input, parent, payload, content, workId, traceId, currentChainingTraceId } =
    work as FactoryEmulatorInitialSubmission & HostedWorkItem;
  return {
    name: work.name,
    place,
    payload: input ?? payload,
    content,
    tags: work.tags && Object.keys(work.tags).length > 0 ? work.tags : undefined,
    workId,
    traceId: currentChainingTraceId ?? traceId,
    parentLabel: parent,
  };
}

function resolveItems(
  places: Places,
  works: readonly (FactoryEmulatorInitialSubmission | HostedWorkItem)[],
  report: ItemReport,
): BatchItem[] {
  const items: BatchItem[] = [];
  for (const work of works) items.push(toItem(work, resolvePlace(places, work, items.length, report)));
  return items;
}

const IN_USE = "is already in use.";

/** Whether the fault is one of the board, and not of the batch alone. */
export function isIdInUse({ code, message }: { code: string; message: string }): boolean {
  return code === "duplicate_identity" && message.endsWith(IN_USE);
}

function checkHostedIds(works: readonly HostedWorkItem[], directory: Directory, report: ItemReport): void {
  const repeated = new Set(repeatedIndexes(works.map(({ workId }) => workId)));
  works.forEach(({ workId, traceId, currentChainingTraceId }, index) => {
    if (workId !== undefined && (repeated.has(index) || directory.isIdTaken(workId))) {
      const fault = repeated.has(index) ? "is repeated in this batch." : IN_USE;
      report("duplicate_identity", index, "workId", `The workId ${quote(workId)} ${fault}`);
    }
    if (traceId && currentChainingTraceId && traceId !== currentChainingTraceId) {
      report("invalid_value", index, "traceId", "traceId and currentChainingTraceId must be equal. Give just one.");
    }
  });
}

function checkParentLabels(items: readonly BatchItem[], report: ItemReport): void {
  if (!items.some(({ parentLabel }) => parentLabel !== undefined)) return;
  const parents = new Map(items.map(({ name, parentLabel }) => [name, parentLabel]));
  // A name counts as cyclic while it is being walked, so meeting it again settles the whole walk.
  const isCyclic = new Map<string, boolean>();
  items.forEach(({ parentLabel }, index) => {
    if (parentLabel === undefined) return;
    const walked: string[] = [];
    let name: string | undefined = parentLabel;
    for (; name !== undefined && !isCyclic.has(name); name = parents.get(name)) {
      isCyclic.set(name, true);
      walked.push(name);
    }
    const reachesCycle = name !== undefined && isCyclic.get(name) === true;
    for (const member of walked) isCyclic.set(member, reachesCycle);
    if (parents.has(parentLabel) && !reachesCycle) return;
    const message = reachesCycle
      ? "The chain of parents runs in a circle."
      : `No Work in this batch is named ${quote(parentLabel)}.`;
    report("invalid_initial_submission_relationship", index, "parent", message);
  });
}

/** Resolves a well-shaped request. The plan may be admitted only if nothing was reported. */
export function planBatch(submission: Submission, places: Places, directory: Directory, report: Report): BatchPlan {
  const isList = Array.isArray(submission);
  const batch = "works" in submission ? submission : undefined;
  const hosted = batch && isHostedBatch(batch) ? batch : undefined;
  const works: readonly (FactoryEmulatorInitialSubmission | HostedWorkItem)[] =
    batch?.works ?? (isList ? submission : [submission]);
  const itemPath = (index: number): Path => (batch ? ["works", index] : isList ? [index] : []);
  const reportItem: ItemReport = (code, index, key, message) => report(code, [...itemPath(index), key], message);

  const names = works.map(({ name }) => name);
  for (const index of repeatedIndexes(names)) {
    reportItem("duplicate_identity", index, "name", `The name ${quote(at(names, index))} is repeated in this batch.`);
  }
  const items = resolveItems(places, works, reportItem);
  if (hosted) checkHostedIds(hosted.works, directory, reportItem);
  else checkParentLabels(items, reportItem);
  const plan = {
    isHosted: hosted !== undefined,
    requestId: hosted?.requestId,
    traceId: hosted && (hosted.currentChainingTraceId ?? items.find(({ traceId }) => traceId)?.traceId),
    items,
  };
  const relations = batch?.relations?.length ? planRelations(batch.relations, plan, directory, report) : [];
  return { relations, ...plan };
}
