import { deepFreeze, known, LATEST_TIME_MS, type Mutable } from "../common";
import { type Net, type Script, TIME_WORK_TYPE, type TimeSchedule, timeText } from "../model";
import type { FactoryEventWork } from "./event";
import type { Firing, Token } from "./work";

/** A time as the hosted runtime writes it, without trailing zeros in the fraction. */
export function hostedTimeText(script: Script, elapsedMs: number): string {
  return timeText(script, Math.min(elapsedMs, LATEST_TIME_MS - script.startEpochMs)).replace(/\.?0*Z$/, "Z");
}

export function eventWork(
  { work, requestId, payload, content }: Token,
  workTypeName: string,
  state: FactoryEventWork["state"],
): FactoryEventWork {
  const view: Mutable<FactoryEventWork> = {
    name: work.name,
    workId: work.workId,
    requestId,
    workTypeName,
    state,
    currentChainingTraceId: work.traceId,
    traceId: work.traceId,
  };
  if (payload !== undefined) view.payload = payload;
  if (content !== undefined) view.content = content;
  if (work.tags !== undefined) view.tags = work.tags;
  return Object.freeze(view);
}

export function eventTimeWork(
  net: Net,
  script: Script,
  { station, token, dueMs, expiresMs }: Firing,
): FactoryEventWork {
  const { name, schedule } = known(net.stations[station]);
  const times = {
    due_at: hostedTimeText(script, dueMs),
    expires_at: hostedTimeText(script, expiresMs),
    jitter: (schedule as TimeSchedule).jitter.text,
    nominal_at: hostedTimeText(script, token.queuedMs),
  };
  return deepFreeze({
    ...eventWork(token, TIME_WORK_TYPE, Object.freeze({ name: "pending", type: "INITIAL" })),
    payload: { cron_workstation: name, ...times, source: "cron" },
    tags: {
      "agent_factory.cron.workstation": name,
      "agent_factory.source": "cron",
      ...Object.fromEntries(Object.entries(times).map(([key, value]) => [`agent_factory.time.${key}`, value])),
    },
  });
}
