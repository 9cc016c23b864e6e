import { isObject, type JsonObject, quote } from "../../common";
import { HOSTED_BATCH } from "../../files";
import { normaliseBatch, type Submission } from "../../model";
import { HttpError } from "../http-error";
import { need, type RequestContext } from "../request";
import type { Runtime } from "../runtime";
import { BATCH, ONE_WORK } from "../unknown-fields";
import { type Receipt, receiptOf } from "../work-index";
import { isSessionRoute, type Routes, readKnown, type Services, sessionIdOf } from "./services";

type Arguments = Readonly<Record<string, string>>;

const MOST_PAYLOAD_BYTES = 65_536;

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
function submitBatch(runtime: Runtime, batch: JsonObject, requestId?: string, args?: Arguments): Receipt {
  const { run, index } = runtime.generation;
  const earlier = requestId === undefined ? undefined : index.receipts.get(requestId);
  // A client that never got its answer must get it even now.
  if (earlier && run.hasEnded) return earlier;
  const [event] = runtime.apply({ type: "submit", submission: batch as object as Submission, args }).events;
  if (event?.type === "WORK_REQUEST") return receiptOf(event);
  return earlier ?? receiptFromBoard(runtime, requestId ?? "");
}

/** One Work, as a hosted batch of its own. */
export function submitWork(
  runtime: Runtime,
  { relations, ...fields }: JsonObject,
  requestId?: string,
  args?: Arguments,
): Receipt {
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
    return submitBatch(runtime, batch, requestId, args);
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    // The client wrote no batch, so its fields are named as it wrote them.
    throw new HttpError(error.status, error.message.replace(/(?<=^|\. |\? )works\[0\](\.|: )/g, ""), error.code);
  }
}

function withItemsAsContent({ items, ...work }: JsonObject): JsonObject {
  if (items === undefined || items === null) return work;
  need(Array.isArray(items), "items", "a list");
  need((work.content ?? work.payload ?? undefined) === undefined, "items", "left out if content or payload is given");
  for (const [index, item] of items.entries()) {
    const isText = isObject(item) && item.type === "text" && typeof item.text === "string";
    need(isText, `items[${index}]`, '{"type": "text", "text": ...}. Staged files are not emulated');
  }
  return items.length > 0 ? { ...work, content: items } : work;
}

/** The root routes are of releases that had no such limit. */
function checkPayload(c: RequestContext, work: unknown, name: string): void {
  if (!isSessionRoute(c) || !isObject(work) || work.payload === undefined) return;
  need(Buffer.byteLength(JSON.stringify(work.payload)) <= MOST_PAYLOAD_BYTES, name, "at most 65,536 bytes as JSON");
}

export function submitRoutes({ runtime }: Services): Routes {
  return {
    "POST S/work": async (c) => {
      const body = withItemsAsContent(await readKnown(c, runtime, ONE_WORK));
      checkPayload(c, body, "payload");
      const givenId = normaliseBatch(body).requestId;
      need(givenId === undefined || typeof givenId === "string", "requestId", "text");
      const { requestId, traceId, works } = submitWork(runtime, body, givenId);
      return c.json({ traceId, requestId, accepted: true, ...works[0], sessionId: sessionIdOf(runtime) }, 201);
    },

    "PUT S/work-requests/{id}": async (c) => {
      const batch = await readKnown(c, runtime, BATCH);
      for (const [index, work] of Array.isArray(batch.works) ? batch.works.entries() : []) {
        checkPayload(c, work, `works[${index}].payload`);
      }
      const id = c.req.param("id");
      need(normaliseBatch(batch).requestId === id, "requestId", `${quote(id)}, as in the path`);
      return c.json(submitBatch(runtime, batch, id), 201);
    },
  };
}
