import { isObject, type JsonObject, quote } from "../../common";
import { HOSTED_BATCH } from "../../files";
import { normaliseBatch, type Submission } from "../../model";
import { HttpError } from "../http-error";
import { need, readBody } from "../request";
import type { Runtime } from "../runtime";
import { type Receipt, receiptOf } from "../work-index";
import { type App, bothPaths, type Services, sessionIdOf } from "./services";

/** For a repeated request whose events have left the history. */
function receiptFromBoard({ generation }: Runtime, requestId: string): Receipt {
  const works = generation.run.step.snapshot.works().filter((work) => work.requestId === requestId);
  return {
    requestId,
    traceId: works[0]?.traceId ?? `trace-${requestId}`,
    works: works.map(({ name, workType, workId }) => ({ name, workTypeName: workType, workId })),
  };
}

/** The kernel checks the batch. A known `requestId` changes nothing, and gives the first receipt again. */
function submitBatch(runtime: Runtime, batch: JsonObject, requestId?: string): Receipt {
  const { run, index } = runtime.generation;
  const earlier = requestId === undefined ? undefined : index.receipts.get(requestId);
  // A client that never got its answer must get it even now.
  if (earlier && run.hasEnded) return earlier;
  const [event] = runtime.apply({ type: "submit", submission: batch as object as Submission }).events;
  if (event?.type === "WORK_REQUEST") return receiptOf(event);
  return earlier ?? receiptFromBoard(runtime, requestId ?? "");
}

/** One Work, as a hosted batch of its own. */
export function submitWork(runtime: Runtime, { relations, ...fields }: JsonObject, requestId?: string): Receipt {
  const name = (fields.name === "" ? undefined : fields.name) ?? `work-${runtime.generation.history.end}`;
  need((relations ?? undefined) === undefined || Array.isArray(relations), "relations", "a list");
  const batch = {
    type: HOSTED_BATCH,
    requestId,
    works: [{ ...fields, name }],
    relations: Array.isArray(relations)
      ? relations.map((relation) => (isObject(relation) ? { ...relation, sourceWorkName: name } : relation))
      : undefined,
  };
  try {
    return submitBatch(runtime, batch, requestId);
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    // The client wrote no batch, so its fields are named as it wrote them.
    throw new HttpError(error.status, error.message.replace(/(?<=^|\. |\? )works\[0\](\.|: )/g, ""), error.code);
  }
}

export function submitRoutes(app: App, { runtime }: Services): void {
  const { maxBodyBytes } = runtime.limits;

  app.on("POST", bothPaths("/work"), async (c) => {
    const body = await readBody(c, maxBodyBytes);
    const givenId = normaliseBatch(body).requestId;
    need(givenId === undefined || typeof givenId === "string", "requestId", "text");
    const { requestId, traceId, works } = submitWork(runtime, body, givenId);
    return c.json({ traceId, requestId, accepted: true, ...works[0], sessionId: sessionIdOf(runtime) }, 201);
  });

  app.on("PUT", bothPaths("/work-requests/:id"), async (c) => {
    const batch = await readBody(c, maxBodyBytes);
    const id = c.req.param("id");
    need(normaliseBatch(batch).requestId === id, "requestId", `${quote(id)}, as in the path`);
    return c.json(submitBatch(runtime, batch, id), 201);
  });
}
