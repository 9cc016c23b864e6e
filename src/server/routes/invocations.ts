import { filter, firstValueFrom, from, map, merge, startWith, timer } from "rxjs";
import type { JsonObject } from "../../common";
import type { FactoryEvent } from "../../events";
import { HttpError } from "../http-error";
import { lossText } from "../lost-secrets";
import { need } from "../request";
import type { Runtime } from "../runtime";
import { CONTENT, type Shape } from "../unknown-fields";
import type { Receipt } from "../work-index";
import { Invocation, type InvocationResult } from "./invocation";
import { readInvocationInput } from "./invocation-input";
import { type Routes, readKnown, type Services } from "./services";
import { submitWork } from "./submit";

const DEFAULT_TIMEOUT_MS = 300_000;
const LONGEST_TIMEOUT_MS = 86_400_000;
const BODY: Shape = {
  properties: { args: true, sourceKind: true, content: CONTENT, requestId: true, timeoutMillis: true },
};
const TIMED_OUT: InvocationResult = {
  status: "TIMED_OUT",
  errorCode: "INVOCATION_TIMED_OUT",
  message: "The wait is over, but the Work goes on.",
};
const CANCELED: InvocationResult = {
  status: "CANCELED",
  errorCode: "INVOCATION_CANCELED",
  message: "The run was reset, or the server is closing.",
};

/** Generated clients send a field that was not set as its type's zero value. */
function withoutBlanks(body: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null && value !== "" && value !== 0));
}

/** Work may finish at the instant of its submission, so the events of that instant are kept too. */
function submitWatched(runtime: Runtime, submit: () => Receipt): { receipt: Receipt; events: FactoryEvent[] } {
  const batches: (readonly FactoryEvent[])[] = [];
  const watching = runtime.events$.subscribe((batch) => batches.push(batch));
  try {
    return { receipt: submit(), events: batches.flat() };
  } finally {
    watching.unsubscribe();
  }
}

export function invocationRoutes({ runtime, holdOpen }: Services): Routes {
  return {
    "POST S/invocations": async (c) => {
      const body = withoutBlanks(await readKnown(c, runtime, BODY));
      const { inputs } = runtime.generation;
      const workType = inputs.model.net.factory.workTypes?.find((type) => type.handlingBehavior?.includes("DEFAULT"));
      const { requestId, timeoutMillis = DEFAULT_TIMEOUT_MS } = body;
      if (!workType) throw new HttpError(400, "The Factory has no work type whose handlingBehavior is DEFAULT.");
      need(requestId === undefined || typeof requestId === "string", "requestId", "text");
      const isTimeout = typeof timeoutMillis === "number" && timeoutMillis >= 1 && timeoutMillis <= LONGEST_TIMEOUT_MS;
      need(isTimeout, "timeoutMillis", `from 1 to ${LONGEST_TIMEOUT_MS}`);
      const { fields, args } = readInvocationInput(body, inputs);

      const closed = holdOpen(c);
      const { generation } = runtime;
      const { receipt, events } = submitWatched(runtime, () =>
        submitWork(runtime, { workTypeName: workType.name, ...fields }, requestId, args),
      );
      const invocation = new Invocation(receipt, generation, inputs);
      if (events.length === 0) invocation.catchUp();
      const watching = runtime.events$.pipe(startWith(events)).subscribe((batch) => {
        for (const event of runtime.generation === generation ? batch : []) invocation.see(event);
      });
      const verdicts$ = runtime.news$.pipe(
        startWith(undefined),
        map(() => (runtime.generation === generation && !runtime.isClosed ? invocation.verdict() : CANCELED)),
        filter((verdict) => verdict !== undefined),
      );
      const result = await firstValueFrom(
        merge(verdicts$, timer(timeoutMillis).pipe(map(() => TIMED_OUT)), from(closed).pipe(map(() => CANCELED))),
      ).finally(() => watching.unsubscribe());
      const lost = generation.lostSecrets.get(receipt.traceId);
      return c.json({
        requestId: receipt.requestId,
        traceId: receipt.traceId,
        ...result,
        warnings: lost && [lossText(lost)],
      });
    },
  };
}
