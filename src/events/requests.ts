import { TIME_WORK_TYPE } from "../model";
import type { FactoryEvent, FactoryEventWork } from "./event";

type Request = FactoryEvent<"WORK_REQUEST">;

export const SCHEDULE_TAG = "agent_factory.cron.workstation";
const EMITTED_BY = "worker-output:";
const RUNTIME_TAGS = new Set([
  "_work_name",
  "_work_type",
  "_parent_work_id",
  "_parent_request_id",
  "_source_dispatch_id",
  "_source_transition_id",
  "_last_output",
  "_rejection_feedback",
]);

/** The id of the dispatch whose worker emitted a request, if one did. */
export function emitterOf({ payload, context }: Request): string | undefined {
  const source = payload.source ?? context.source;
  return source?.startsWith(EMITTED_BY) ? source.slice(EMITTED_BY.length) : undefined;
}

/** Whether a schedule or a controller's timer sent it. */
export function isFiring({ payload: { works = [] } }: Request): boolean {
  return works.some(({ workTypeName, tags }) => workTypeName === TIME_WORK_TYPE || tags?.[SCHEDULE_TAG] !== undefined);
}

export function traceOf(work: FactoryEventWork): string {
  return work.currentChainingTraceId || work.traceId || work.workId;
}

/** Without those that the hosted runtime adds. */
export function authoredTags({ tags = {} }: FactoryEventWork): FactoryEventWork["tags"] {
  const authored = Object.entries(tags).filter(([key]) => !RUNTIME_TAGS.has(key));
  return authored.length > 0 ? Object.fromEntries(authored) : undefined;
}
