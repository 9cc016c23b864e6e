import { known, mix, quote, suggestion, underPath } from "../../common";
import { EMPTY_TALLY, type FactoryEmulatorScenarioIssue, type Place, reportInto } from "../../model";
import type { TrackedWork } from "../board";
import { isStopped } from "../ledger/rows";
import { type Request, type RequestResult, RUN_ENDED, refusal } from "../request";
import type { World } from "../world";
import { admitRequest } from "./admit";
import { replaceFactory, resizePool } from "./change-factory";
import { completeDispatch } from "./complete";
import { checkRequest, ORIGINS } from "./requests";

const STATUSES = { pause: "PAUSED", resume: "RUNNING", cancel: "CANCELED", terminate: "TERMINATED" } as const;

function submit(world: World, { reading, args: given }: Request<"submit">): RequestResult {
  const own = given === undefined ? undefined : world.model.readArguments(given);
  const unfit = own?.args ? world.model.unpricedUnder(own.args) : own?.issues;
  if (unfit?.length) return { refused: unfit };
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
  const tokens = admitRequest(world, plan, {
    origin: mix(ORIGINS.host, world.counters.hostSubmissions++),
    args: own?.args,
  });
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

function decide(world: World, { approvalId, result, feedback }: Request<"decide">): RequestResult {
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

/** One that would change nothing writes nothing. */
function control({ counters, changes }: World, request: Request<"control">): RequestResult {
  const { operation, reason, from = counters.status } = request;
  const to = STATUSES[operation];
  if (to !== from) changes.add({ type: "controlled", from, to, reason });
  counters.status = to;
  return { workIds: [] };
}

/** Applies a host's command whole, or refuses it and changes nothing. */
export function applyRequest(world: World, request: Request): RequestResult {
  if (request.type === "refuse") return { refused: request.issues };
  if (isStopped(world.counters)) return { refused: [{ ...RUN_ENDED, message: "The host has ended the run." }] };
  if (request.type === "answer") {
    completeDispatch(world, known(world.approvals.get(request.dispatch)), request.verdict);
    return {};
  }
  if (request.type === "submit") return submit(world, request);
  if (world.counters.nowMs > (world.model.script.untilMs ?? Infinity)) return { refused: [RUN_ENDED] };
  if (request.type === "control") return control(world, request);
  if (request.type === "replace") return replaceFactory(world, request);
  if (request.type === "resize") return resizePool(world, request);
  return request.type === "move" ? move(world, request.workId, request.state) : decide(world, request);
}
