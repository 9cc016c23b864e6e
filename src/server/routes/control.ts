import type { Decision } from "../../kernel";
import { FROM_THE_START } from "../generation";
import { HttpError } from "../http-error";
import { isSpeed, SPEED_RULE } from "../options";
import { need, readBody, readObject } from "../request";
import type { Runtime } from "../runtime";
import { readSavedRun, saveRun } from "../saved-run";
import type { Routes, Services } from "./services";

const MOST_BLOCKED = 1_000;
const MOST_NESTED_IN_A_CHECKPOINT = 128;

function statusOf({ generation, chosenSpeed, isPaused }: Runtime): object {
  const { run } = generation;
  const { status, snapshot } = run.step;
  const blocked = run.blocked(!isPaused && status === "running");
  return {
    generation: generation.id,
    virtualElapsedMs: run.positionMs,
    nextSequence: generation.history.end,
    speed: isPaused ? 0 : chosenSpeed,
    chosenSpeed,
    paused: isPaused,
    status,
    error: run.failure?.message,
    blocked: blocked.slice(0, MOST_BLOCKED),
    blockedCount: blocked.length,
    approvals: (run.hasEnded ? [] : snapshot.dispatches()).filter(({ approvalId }) => approvalId !== undefined),
  };
}

export function controlRoutes({ runtime, webhooks }: Services): Routes {
  const { maxBodyBytes, maxCheckpointBytes } = runtime.limits;

  return {
    "GET /emulator/status": (c) => c.json(statusOf(runtime)),
    "GET /emulator/scenario": (c) => c.json(runtime.generation.model.scenario),

    "POST /emulator/advance": async (c) => {
      const { durationMs } = await readBody(c, maxBodyBytes, ["durationMs"]);
      const isDuration = typeof durationMs === "number" && Number.isInteger(durationMs) && durationMs >= 0;
      need(isDuration, "durationMs", "whole milliseconds, at least 0");
      await runtime.advance(durationMs, () => c.env.incoming.socket.destroyed);
      return c.json(statusOf(runtime));
    },

    "POST /emulator/speed": async (c) => {
      const { speed, chosenSpeed, paused } = await readBody(c, maxBodyBytes, ["speed", "chosenSpeed", "paused"]);
      need(paused === undefined || typeof paused === "boolean", "paused", "true or false");
      if (speed === undefined && (chosenSpeed ?? paused) !== undefined) {
        const isChoice = chosenSpeed === undefined || (isSpeed(chosenSpeed) && chosenSpeed > 0);
        need(isChoice, "chosenSpeed", "a number above 0, up to 1,000,000,000");
        runtime.setPace({ speed: chosenSpeed, paused });
      } else {
        if (!isSpeed(speed)) throw new HttpError(400, `speed: ${SPEED_RULE}`);
        need(chosenSpeed === undefined, "chosenSpeed", "left out if speed is given");
        runtime.setPace({ speed: speed || undefined, paused: speed === 0 || (paused ?? false) });
      }
      return c.json(statusOf(runtime));
    },

    "POST /emulator/reset": async (c) => {
      await readBody(c, maxBodyBytes, []);
      runtime.restart(FROM_THE_START);
      return c.json(statusOf(runtime));
    },

    "POST /emulator/approvals/{id}": async (c) => {
      const { result, feedback } = await readBody(c, maxBodyBytes, ["result", "feedback"]);
      // The kernel checks both.
      const decision = { approvalId: c.req.param("id"), result, feedback: feedback ?? undefined } as Decision;
      runtime.apply({ type: "decide", ...decision });
      return c.json(statusOf(runtime));
    },

    "GET /emulator/checkpoint": (c) => c.json(saveRun(runtime.generation)),

    "POST /emulator/checkpoint": async (c) => {
      const body = await readObject(c, maxCheckpointBytes, MOST_NESTED_IN_A_CHECKPOINT);
      runtime.restart(readSavedRun(body, runtime.generation, runtime.inputs));
      return c.json(statusOf(runtime));
    },

    "GET /emulator/webhook": (c) => {
      if (!webhooks.own) throw new HttpError(404, "This server has no webhook. Start it with --webhook.");
      return c.json(webhooks.own.report());
    },
  };
}
