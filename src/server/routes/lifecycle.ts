import type { Control } from "../../kernel";
import { HttpError } from "../http-error";
import { isLoopback } from "../options";
import { need } from "../request";
import { shapeOf } from "../unknown-fields";
import { type Handler, type Routes, readKnown, type Services, sessionIdOf } from "./services";
import { lifecycleStatusOf } from "./status";

const CONTROL = shapeOf("requestId", "reason");

export function lifecycleRoutes({ runtime, close }: Services): Routes {
  const control =
    (operation: Control["operation"]): Handler =>
    async (c) => {
      const body = await readKnown(c, runtime, CONTROL);
      for (const field in body) need(typeof (body[field] ?? "") === "string", field, "text");
      const answer = (outcome: string): object => ({
        sessionId: sessionIdOf(runtime),
        operation: operation.toUpperCase(),
        outcome,
        status: lifecycleStatusOf(runtime),
      });
      if (runtime.generation.run.hasEnded) {
        return c.json({ ...answer("TERMINAL_SESSION"), detail: "The run has ended." }, 409);
      }
      const before = lifecycleStatusOf(runtime);
      runtime.control(operation, (body.reason as string | null) || undefined);
      return c.json(answer(lifecycleStatusOf(runtime) === before ? "NO_OP" : "ACCEPTED"));
    };

  return {
    "POST S/pause": control("pause"),
    "POST S/resume": control("resume"),
    "POST S/cancel": control("cancel"),
    "POST S/terminate": control("terminate"),
    "POST /shutdown": async (c) => {
      const { incoming, outgoing } = c.env;
      if (!isLoopback(incoming.socket.remoteAddress ?? "")) {
        throw new HttpError(403, "Only a client on the server's own machine may shut it down.");
      }
      await readKnown(c, runtime, shapeOf());
      outgoing.once("close", close);
      return c.json({ status: "accepted", message: "The server is closing." }, 202);
    },
  };
}
