import { isObject } from "../../common";
import { type Endpoint, Refusal } from "../../connect";
import type { Command } from "../../kernel";
import { asBatchOrList, normaliseBatch, type Submission } from "../../model";
import { FactoryEmulatorSubmissionError } from "../../upstream";
import { commandError } from "./source";

function hostedWork(work: unknown): unknown {
  if (!isObject(work) || !("workType" in work)) return work;
  const { workType, input, parent: _label, ...rest } = work;
  return { ...rest, workTypeName: workType, payload: input };
}

/** Any form of submission, as the batch that hosted takes. It is the server that checks it. */
function hostedBatch(submission: Submission): { requestId: string } {
  const given = asBatchOrList(submission);
  const batch = normaliseBatch(isObject(given) ? given : { works: given });
  const works = Array.isArray(batch.works) ? batch.works.map(hostedWork) : batch.works;
  const requestId = `${batch.requestId ?? `player-${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`}`;
  return { ...{ type: "FACTORY_REQUEST_BATCH", ...batch, works }, requestId };
}

/** A refusal, as an emulation would give it. */
export function asCommandError(error: unknown, type?: Command["type"]): unknown {
  if (!(error instanceof Refusal)) return commandError("unreachable", "The server did not answer.");
  const { message, status } = error;
  if (type !== "submit" || status !== 400) return commandError("refused", message);
  return new FactoryEmulatorSubmissionError([{ category: "structure", code: "invalid_value", path: [], message }]);
}

/** Sends a command by hosted's routes, where it has one. Gives the Work that a submission made. */
export async function sendTo(endpoint: Endpoint, command: Command, signal: AbortSignal): Promise<string[] | undefined> {
  const ask = <Answer>(method: string, path: string, body: object): Promise<Answer> =>
    endpoint.json(method, path, body, signal);
  if (command.type === "submit") {
    const batch = hostedBatch(command.submission);
    const path = `${endpoint.session}/work-requests/${encodeURIComponent(batch.requestId)}`;
    return (await ask<{ works?: { workId: string }[] }>("PUT", path, batch)).works?.map(({ workId }) => workId);
  }
  if (command.type === "move") {
    await ask("POST", `${endpoint.session}/work/${encodeURIComponent(command.workId)}/move`, {
      stateName: command.state,
    });
  } else if (command.type === "decide") {
    const { approvalId, result, feedback } = command;
    await ask("POST", `/emulator/approvals/${encodeURIComponent(approvalId)}`, { result, feedback });
  } else if (command.type === "replace") {
    // The server counts the versions, and would call the one that was read stale.
    await ask("PUT", `${endpoint.session}/factory`, { factory: { ...Object(command.factory), version: undefined } });
  }
  return undefined;
}
