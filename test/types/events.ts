import { expectTypeOf } from "vitest";
import type { FactoryEvent } from "../../src";

declare const event: FactoryEvent;

if (event.type === "INFERENCE_RESPONSE") expectTypeOf(event.payload.outcome).toEqualTypeOf<"SUCCEEDED" | "FAILED">();
if (event.type === "DISPATCH_RESPONSE")
  expectTypeOf(event.payload.failureDetail?.message).toEqualTypeOf<string | undefined>();
if (event.type === "ARTIFACT_CREATED") expectTypeOf(event.payload.artifact).toBeUnknown();
if (event.type === "WORK_REQUEST") expectTypeOf(event.payload).not.toHaveProperty("outcome");
expectTypeOf<"DISPATCH_RESPONCE">().not.toExtend<FactoryEvent["type"]>();
