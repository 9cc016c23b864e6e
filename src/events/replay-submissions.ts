import { copyJson, isObject, type JsonObject } from "../common";
import type { FactoryEvent } from "./event";

interface ReplayedDependency {
  readonly type: "DEPENDS_ON";
  readonly sourceWorkName: string;
  readonly targetWorkName: string;
  readonly targetWorkId: string;
  readonly requiredState: string;
}

/** A Work as it was submitted, whatever became of it later. */
export interface FactoryEmulatorReplayedWork {
  readonly submissionId: string;
  readonly workId: string;
  readonly requestId?: string;
  readonly traceId?: string;
  readonly workType?: string;
  readonly state?: string;
  /** The payload. Typed as upstream has it, though a hosted batch can make it any JSON value. */
  readonly input?: string;
  readonly relations?: readonly ReplayedDependency[];
}

interface Submitted {
  readonly work: FactoryEmulatorReplayedWork;
  /** By target and required state. A Map keeps a replaced entry in its place. */
  dependencies?: Map<string, ReplayedDependency>;
}

// Events may come from a file or another runtime, so a field of the wrong type counts as absent.
const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
const fieldsOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

function readWork(work: JsonObject, index: number, context: JsonObject): FactoryEmulatorReplayedWork | undefined {
  const { name, workId } = work;
  if (typeof name !== "string" || typeof workId !== "string") return undefined;
  // The copy also drops the fields that are undefined.
  return copyJson({
    submissionId: name,
    workId,
    requestId: textOf(work.requestId) ?? textOf(context.requestId),
    traceId: textOf(work.traceId) ?? textOf(listOf(context.traceIds)[index]),
    workType: textOf(work.workTypeName),
    state: textOf(fieldsOf(work.state).name),
    input: (work.payload ?? undefined) as string | undefined,
  });
}

function attachDependency(relation: unknown, latestByName: ReadonlyMap<string, Submitted>): void {
  const { type, sourceWorkName, targetWorkName, ...target } = fieldsOf(relation);
  if (type !== "DEPENDS_ON" || typeof sourceWorkName !== "string" || typeof targetWorkName !== "string") return;
  const source = latestByName.get(sourceWorkName);
  const targetWorkId = textOf(target.targetWorkId) ?? latestByName.get(targetWorkName)?.work.workId;
  if (source === undefined || targetWorkId === undefined) return;
  const requiredState = textOf(target.requiredState) ?? "complete";
  const dependency = { type, sourceWorkName, targetWorkName, targetWorkId, requiredState } as const;
  source.dependencies ??= new Map();
  source.dependencies.set(JSON.stringify([targetWorkId, requiredState]), dependency);
}

/** Every Work that `events` submit, in order, with its dependencies. Dispatches and cascades change nothing. */
export function replayFactoryEmulatorSubmissions(events: readonly FactoryEvent[]): FactoryEmulatorReplayedWork[] {
  const submitted: Submitted[] = [];
  const latestByName = new Map<string, Submitted>();
  for (const event of events) {
    const { type, context, payload } = fieldsOf(event);
    const { works, relations, relation } = fieldsOf(payload);
    if (type === "RELATIONSHIP_CHANGE_REQUEST") attachDependency(relation, latestByName);
    if (type !== "WORK_REQUEST") continue;
    for (const [index, item] of listOf(works).entries()) {
      const work = readWork(fieldsOf(item), index, fieldsOf(context));
      if (work === undefined) continue;
      const entry = { work };
      submitted.push(entry);
      latestByName.set(work.submissionId, entry);
    }
    for (const item of listOf(relations)) attachDependency(item, latestByName);
  }
  return submitted.map(({ work, dependencies }) =>
    dependencies ? { ...work, relations: [...dependencies.values()] } : work,
  );
}
