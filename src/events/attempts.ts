import { known } from "../common";
import type { Model, Station, Verdict } from "../model";
import type { Change } from "./changes";
import type { DispatchOutcome, FactoryEvent, FactoryEventPayloads, TypedPayload } from "./event";
import type { Token } from "./work";

/** How many events open and close an attempt of each kind. */
const COUNTS = { script: [1, 1], inference: [2, 2], agent: [1, 2], other: [1, 1] } as const;

export interface AttemptEnd {
  readonly verdict: Verdict;
  readonly outcome: DispatchOutcome;
  readonly durationMillis: number;
  readonly failureDetail: FactoryEventPayloads["DISPATCH_RESPONSE"]["failureDetail"];
}

/** Whether an event only repeats what its dispatch's response has said, so that readers of moves must skip it. */
export function isDispatchMove({ type, payload }: FactoryEvent): boolean {
  return type === "WORK_STATE_CHANGE" && payload.source === "dispatch";
}

/** The consumed Work that goes on in another state, in the order of the outputs. */
export function movesIn({ dispatch, outputs }: Change<"ended">): { from: Token; to: Token }[] {
  return outputs.flatMap((to) => {
    const from = dispatch.inputs.find(({ work }) => work.slot === to.work.slot);
    return from && from.place !== to.place ? [{ from, to }] : [];
  });
}

/** How many more events a change is written as under `attempts`. */
export function attemptCountOf(change: Change, model: Model): number {
  if (change.type !== "started" && change.type !== "ended") return 0;
  const { attemptKind } = model.stationFor(change.dispatch);
  const [opening, closing] = attemptKind ? COUNTS[attemptKind] : [0, 0];
  return change.type === "started" ? opening : closing + movesIn(change).length;
}

function modelFields({ definition, runner, worker = "", modelText = "" }: Station, dispatchId: string) {
  return {
    modelRequestId: `${dispatchId}/model-request/1`,
    attempt: 1,
    operation: String(definition.operation ?? ""),
    worker,
    model: modelText,
    providerLocality: String(runner?.modelLocality || "CLOUD"),
  };
}

function scriptFields({ name }: Station, dispatchId: string) {
  return { scriptRequestId: `${dispatchId}/script-request/1`, dispatchId, transitionId: name, attempt: 1 };
}

function inferenceFields(dispatchId: string) {
  return { inferenceRequestId: `${dispatchId}/inference-request/1`, attempt: 1 };
}

export function openingEvents(station: Station, dispatchId: string): TypedPayload[] {
  const { attemptKind, runner } = station;
  if (!attemptKind) return [];
  if (attemptKind === "script") {
    const { command = "", args = [] } = known(runner);
    const texts = Object.freeze([args].flat().map(String));
    return [["SCRIPT_REQUEST", { ...scriptFields(station, dispatchId), command: String(command), args: texts }]];
  }
  const inference: TypedPayload = [
    "INFERENCE_REQUEST",
    { ...inferenceFields(dispatchId), workingDirectory: "", worktree: "", prompt: "" },
  ];
  return attemptKind === "inference" ? [["MODEL_REQUEST", modelFields(station, dispatchId)], inference] : [inference];
}

function scriptResult({ result, failure }: Verdict) {
  if (result !== "failed") return { outcome: "SUCCEEDED", exitCode: 0 } as const;
  return failure?.type === "timeout"
    ? ({ outcome: "TIMED_OUT", failureType: "TIMEOUT" } as const)
    : ({ outcome: "FAILED_EXIT_CODE", exitCode: 1 } as const);
}

export function closingEvents(station: Station, dispatchId: string, end: AttemptEnd): TypedPayload[] {
  const { attemptKind } = station;
  const { verdict, outcome, durationMillis, failureDetail } = end;
  if (!attemptKind) return [];
  if (attemptKind === "script") {
    const streams = { stdout: verdict.output ?? "", stderr: verdict.error ?? "" };
    const payload = { ...scriptFields(station, dispatchId), ...scriptResult(verdict), ...streams, durationMillis };
    return [["SCRIPT_RESPONSE", payload]];
  }
  const result = failureDetail
    ? ({ outcome: "FAILED", durationMillis, failureDetail } as const)
    : ({ outcome: "SUCCEEDED", durationMillis } as const);
  const response = verdict.output === undefined ? undefined : { response: verdict.output };
  const inference: TypedPayload = ["INFERENCE_RESPONSE", { ...inferenceFields(dispatchId), ...result, ...response }];
  if (attemptKind === "other") return [inference];
  return attemptKind === "agent"
    ? [inference, ["AGENT_RUN_RESPONSE", { agentRunId: `${dispatchId}/agent-run/1`, outcome, durationMillis }]]
    : [inference, ["MODEL_RESPONSE", { ...modelFields(station, dispatchId), ...result }]];
}
