import { HttpError } from "../http-error";
import { isLoopback } from "../options";
import { need } from "../request";
import { shapeOf } from "../unknown-fields";
import { type Handler, type Routes, readKnown, type Services, sessionIdOf } from "./services";
import { lifecycleStatusOf } from "./status";

const CONTROL = shapeOf("requestId", "reason");

export function lifecycleRoutes({ runtime, close }: Services): Routes {
  const control =
    (operation: "PAUSE" | "RESUME"): Handler =>
    async (c) => {
      const body = await readKnown(c, runtime, CONTROL);
      for (const field in body) need(typeof (body[field] ?? "") === "string", field, "text");
      const answer = (outcome: string): object => ({
        sessionId: sessionIdOf(runtime),
        operation,
        outcome,
        status: lifecycleStatusOf(runtime),
      });
      if (runtime.generation.run.hasEnded) {
        return c.json({ ...answer("TERMINAL_SESSION"), detail: "The run has ended." }, 409);
      }
      const wasPaused = runtime.isPaused;
      runtime.setPace({ paused: operation === "PAUSE" });
      return c.json(answer(runtime.isPaused === wasPaused ? "NO_OP" : "ACCEPTED"));
    };

  return {
    "POST S/pause": control("PAUSE"),
    "POST S/resume": control("RESUME"),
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
