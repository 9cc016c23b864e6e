import { authoredTags, type FactoryRecording, recordedSettings, replacementIn, traceOf } from "../../events";
import {
  asV2,
  checkFactory,
  compile,
  type FactoryInput,
  type HostedBatch,
  type Model,
  type ScenarioOutcome,
  type ScenarioV2,
  type Station,
  type Verdict,
} from "../../model";
import type { History, RecordedEnd, WorkRequest } from "./history";

/** The recording gives the outcomes. A rule still decides whether Work has one, and so can start. */
function withoutOutcomes(scenario: ScenarioV2): ScenarioV2 {
  const { initialSubmissions, arrivals, expect, until, endWhen, rules = [], unmatched, ...settings } = scenario;
  const bare = ({ result }: ScenarioOutcome): ScenarioOutcome => (result === "pending" ? { result } : {});
  return {
    ...settings,
    ...(unmatched?.behavior === "error" && { unmatched }),
    rules: rules.map(({ outcomes, choices, ...rule }) =>
      choices ? { ...rule, choices: choices.map(bare) } : { ...rule, outcomes: outcomes?.map(bare) },
    ),
  };
}

/** The Factory under the settings that the recording ran with, and with no Work of its own. */
export function modelFor(recording: FactoryRecording, factory: FactoryInput, { happenings }: History): Model {
  const own = recording.emulator && asV2(recording.emulator.scenario);
  const hasSchedules = own?.until !== undefined || happenings.some(({ type }) => type === "firing");
  const timing = {
    // So that the ids which this run makes are none of the recording's.
    id: "verify",
    startAt: recording.events[0]?.context.eventTime,
    ...(hasSchedules && { until: "forever" }),
  };
  const model = compile(factory, { ...recordedSettings(recording, checkFactory(factory).factory), ...timing });
  const fuller = own && { ...withoutOutcomes(own), ...timing };
  if (!fuller || !model.accepts(fuller)) return model;
  const ruled = model.under(fuller);
  // Rules may name what a later Factory lacks.
  const later = recording.events.flatMap((event) => replacementIn(event) ?? []);
  return later.every((next) => ruled.replaced(next).model) ? ruled : model;
}

/** A recorded request as it was sent. `idOf` gives this run's id of an earlier Work. */
export function batchOf({ payload }: WorkRequest, idOf: (recordedId: string) => string): HostedBatch {
  const { works = [], relations = [] } = payload;
  const ids = new Set(works.map(({ workId }) => workId));
  return {
    type: "FACTORY_REQUEST_BATCH",
    works: works.map((work) => ({
      name: work.name,
      workTypeName: work.workTypeName,
      state: work.state?.name,
      workId: work.workId,
      traceId: traceOf(work),
      tags: authoredTags(work),
      payload: work.payload,
    })),
    relations: relations.flatMap(({ type, sourceWorkName, targetWorkName, targetWorkId, requiredState }) => {
      const target = targetWorkId ? { targetWorkId: idOf(targetWorkId) } : { targetWorkName };
      if (type === "DEPENDS_ON") return { type, sourceWorkName, ...target, requiredState: requiredState || undefined };
      // The kernel itself makes the emitter a parent.
      return type === "PARENT_CHILD" && (!targetWorkId || ids.has(targetWorkId))
        ? { type, sourceWorkName, ...target }
        : [];
    }),
  };
}

export function answerOf(end: RecordedEnd, station: Station, idOf: (recordedId: string) => string): Verdict {
  const { verdict, emitted, isCanceled } = end;
  if (isCanceled) return { ...verdict, failure: { family: "retryable", type: "canceled" } };
  // Older hosted releases give a classifier's label only as its output.
  const isLabelled = verdict.result === "accepted" && station.routes.labels.size > 0;
  const label = isLabelled ? (verdict.label ?? verdict.output?.trim()) : undefined;
  return { ...verdict, label, request: emitted && batchOf(emitted, idOf) };
}
