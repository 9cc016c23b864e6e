import type { BoardWork, Snapshot } from "../../kernel";
import { placeId, timeText } from "../../model";
import type { RequestContext } from "../request";
import type { Runtime } from "../runtime";
import { isSessionRoute } from "./services";

/** A Work as the hosted API gives it. Fields that are undefined stay out of the JSON. */
export function workView(c: RequestContext, work: BoardWork, snapshot: Snapshot, { generation }: Runtime): object {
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
    state: { name: work.state, type: shownWork(c, work).stateType },
    confirmationState: isSessionRoute(c) ? "CONFIRMED" : undefined,
    currentChainingTraceId: traceId,
    traceId,
    payload,
    content: generation.index.content.get(workId),
    tags,
    relations: relations.length > 0 ? relations : undefined,
  };
}

/** Under a session, running Work keeps the name of the state that it left, with the type PROCESSING. */
export function shownWork(c: RequestContext, work: BoardWork): BoardWork {
  return work.dispatchId !== undefined && isSessionRoute(c) ? { ...work, stateType: "PROCESSING" } : work;
}

/** The fields that older hosted releases give for one Work. Its id stands for their token's. */
export function tokenView(work: BoardWork, { generation }: Runtime): object {
  const enteredAt = timeText(generation.model.script, work.queuedElapsedMs);
  return {
    id: work.workId,
    placeId: placeId(work.workType, work.state),
    workType: work.workType,
    createdAt: generation.index.createdAt.get(work.workId) ?? enteredAt,
    enteredAt,
    history: { totalVisits: work.visits },
  };
}
