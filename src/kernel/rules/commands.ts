import { type Issue, isObject, mix, quote, suggestion, underPath } from "../../common";
import {
  EMPTY_TALLY,
  type FactoryEmulatorScenarioIssue,
  type Model,
  type Place,
  readSubmission,
  reportInto,
  type Submission,
  type SubmissionReading,
} from "../../model";
import type { TrackedWork } from "../board";
import type { CommandResult } from "../command";
import type { World } from "../world";
import { admitRequest } from "./admit";
import { completeDispatch } from "./complete";
import { checkRequest, ORIGINS } from "./requests";

/** A host's command, detached from the host's objects. What it names is checked when it applies. */
export type Request =
  | { readonly type: "submit"; readonly reading: SubmissionReading<Submission> }
  | { readonly type: "move"; readonly workId: string; readonly state: string }
  | {
      readonly type: "decide";
      readonly approvalId: string;
      readonly result: "accepted" | "rejected";
      readonly feedback: string | undefined;
    }
  | { readonly type: "refuse"; readonly issues: readonly Issue[] };

export type RequestResult = Pick<CommandResult, "workIds" | "refused">;

const MOST_FEEDBACK = 4_096;
export const RUN_ENDED: Issue = Object.freeze({
  code: "run_ended",
  path: Object.freeze([]),
  message: "The run has reached its until.",
});

export function refusal(path: string, message: string, code = "invalid_command"): Extract<Request, { type: "refuse" }> {
  return { type: "refuse", issues: [{ code, path: path ? [path] : [], message }] };
}

export function readRequest(command: unknown, model: Model): Request {
  if (!isObject(command)) return refusal("", "A command must be an object.");
  const { type, submission, workId, state, approvalId, result, feedback } = command;
  if (type === "submit") return { type, reading: readSubmission(submission, model.scenario) };
  const issues: Issue[] = [];
  const expect = (key: string, isValid: boolean, wanted: string): void => {
    if (!isValid) issues.push(...refusal(key, `Must be ${wanted}.`).issues);
  };
  expect("type", type === "move" || type === "decide", '"submit", "move" or "decide"');
  if (type === "move") {
    expect("workId", typeof workId === "string", "the id of a Work");
    expect("state", typeof state === "string", "the name of a state");
  } else if (type === "decide") {
    expect("approvalId", typeof approvalId === "string", "the id of an approval");
    expect("result", result === "accepted" || result === "rejected", '"accepted" or "rejected"');
    const isText = typeof feedback === "string" && feedback.length <= MOST_FEEDBACK;
    expect("feedback", feedback === undefined || isText, `text of at most ${MOST_FEEDBACK} characters`);
  }
  if (issues.length > 0) return { type: "refuse", issues };
  return (type === "move" ? { type, workId, state } : { type, approvalId, result, feedback }) as Request;
}

function submit(world: World, reading: SubmissionReading<Submission>): RequestResult {
  const { plan, issues = [] } = checkRequest(world, reading);
  const refused: FactoryEmulatorScenarioIssue[] = [...issues];
  const report = reportInto(refused);
  // Upstream's forms name Work for the whole session; hosted batches, only within the batch.
  for (const [index, { name }] of plan && !plan.isHosted ? plan.items.entries() : []) {
    if (world.directory.wasAdmitted(name))
      report("duplicate_identity", [index, "name"], `Work named ${quote(name)} was submitted before.`);
  }
  if (refused.length > 0) return { refused: underPath(["submissions"], refused) };
  if (!plan) return { workIds: [] };
  world.counters.submittedWork += plan.items.length;
  const tokens = admitRequest(world, plan, { origin: mix(ORIGINS.host, world.counters.hostSubmissions++) });
  return { workIds: tokens.map(({ work }) => work.workId) };
}

/** Work that is moved out of a failed state starts afresh. */
export function moveByHand({ board, counters }: World, tracked: TrackedWork, to: Place): void {
  board.put(tracked, {
    ...tracked.token,
    ...(board.placeOf(tracked.token).type === "FAILED" && { visits: EMPTY_TALLY, failures: EMPTY_TALLY }),
    place: to.index,
    entry: counters.entries++,
    queuedMs: counters.nowMs,
    viaEntry: undefined,
    viaStation: undefined,
    viaRoute: undefined,
  });
}

function move(world: World, workId: string, state: string): RequestResult {
  const { directory, board, changes } = world;
  const tracked = directory.workWithId(workId);
  if (!tracked)
    return { refused: refusal("workId", `No Work on the board has the id ${quote(workId)}.`, "unknown_work").issues };
  const before = tracked.token;
  const from = board.placeOf(before);
  const to = from.workType.places.get(state);
  if (!to) {
    const message = `The work type ${quote(from.workType.name)} has no state ${quote(state)}.${suggestion(state, from.workType.places.keys())}`;
    return { refused: refusal("state", message, "unknown_state").issues };
  }
  if (tracked.dispatch)
    return {
      refused: refusal("workId", "A dispatch holds this Work. Move it once that has ended.", "work_running").issues,
    };
  if (to !== from) {
    moveByHand(world, tracked, to);
    changes.add({
      type: "moved",
      from: before,
      to: tracked.token,
      cause: { source: "api", reason: "moved by the host" },
    });
  }
  return { workIds: [workId] };
}

function decide(world: World, { approvalId, result, feedback }: Extract<Request, { type: "decide" }>): RequestResult {
  const running = world.approvals.get(world.model.ids.numberIn("approval", approvalId) ?? -1);
  if (!running)
    return {
      refused: refusal("approvalId", `No open approval has the id ${quote(approvalId)}.`, "unknown_approval").issues,
    };
  completeDispatch(world, running, { result, feedback });
  return {
    workIds: running.dispatch.inputs
      .slice(0, world.station(running.dispatch.station).inputs.length)
      .map(({ work }) => work.workId),
  };
}

/** Applies a host's command whole, or refuses it and changes nothing. */
export function applyRequest(world: World, request: Request): RequestResult {
  if (request.type === "refuse") return { refused: request.issues };
  if (request.type === "submit") return submit(world, request.reading);
  if (world.counters.nowMs > (world.model.script.untilMs ?? Infinity)) return { refused: [RUN_ENDED] };
  return request.type === "move" ? move(world, request.workId, request.state) : decide(world, request);
}
