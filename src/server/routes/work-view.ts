import type { BoardWork, Snapshot } from "../../kernel";
import { placeId, timeText } from "../../model";
import type { Runtime } from "../runtime";

/** A Work as the hosted API gives it. Fields that are undefined stay out of the JSON. */
export function workView(work: BoardWork, snapshot: Snapshot, { generation }: Runtime): object {
  const { name, workId, requestId, traceId, parentWorkId, dependsOn = [], payload, tags } = work;
  const relations: object[] = dependsOn.map((target) => ({
    type: "DEPENDS_ON",
    sourceWorkName: name,
    targetWorkName: target.name,
    targetWorkId: target.workId,
    requiredState: target.requiredState,
  }));
  if (parentWorkId !== undefined) {
    const targetWorkName = snapshot.work(parentWorkId)?.name ?? parentWorkId;
    relations.push({ type: "PARENT_CHILD", sourceWorkName: name, targetWorkName, targetWorkId: parentWorkId });
  }
  return {
    name,
    workId,
    requestId,
    workTypeName: work.workType,
    state: { name: work.state, type: work.stateType },
    currentChainingTraceId: traceId,
    traceId,
    payload,
    content: generation.index.content.get(workId),
    tags,
    relations: relations.length > 0 ? relations : undefined,
  };
}

/** The fields that older hosted releases give for one Work. Its id stands for their token's. */
export function tokenView(work: BoardWork, { generation, inputs }: Runtime): object {
  const enteredAt = timeText(inputs.model.script, work.queuedElapsedMs);
  return {
    id: work.workId,
    placeId: placeId(work.workType, work.state),
    workType: work.workType,
    createdAt: generation.index.createdAt.get(work.workId) ?? enteredAt,
    enteredAt,
    history: { totalVisits: work.visits },
  };
}
