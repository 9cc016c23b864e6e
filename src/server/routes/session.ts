import { isFinishedType, type WorkStateType } from "../../model";
import { HttpError } from "../http-error";
import { readBody } from "../request";
import type { Runtime } from "../runtime";
import { type App, bothPaths, SESSION, type Services, sessionIdOf } from "./services";

function factoryStateOf({ generation, isPaused }: Runtime): string {
  const { run } = generation;
  if (run.hasEnded) return run.failure ? "FAILED" : "COMPLETED";
  return isPaused ? "PAUSED" : "RUNNING";
}

function statusOf(runtime: Runtime): object {
  const { run } = runtime.generation;
  const { snapshot } = run.step;
  const waiting = (isCounted: (type: WorkStateType) => boolean): number =>
    runtime.inputs.model.net.places.reduce(
      (sum, { id, type }) => sum + (isCounted(type) ? (snapshot.counts[id] ?? 0) : 0),
      0,
    );
  const isActive = waiting((type) => !isFinishedType(type)) > 0 || snapshot.dispatches().length > 0;
  const resources = Object.entries(snapshot.pools).map(([name, { capacity, used }]) => ({
    name,
    available: capacity - used,
    total: capacity,
  }));
  return {
    factoryState: factoryStateOf(runtime),
    runtimeStatus: run.hasEnded ? "FINISHED" : isActive ? "ACTIVE" : "IDLE",
    lifecycleControlStatus: run.hasEnded ? undefined : factoryStateOf(runtime),
    totalTokens: waiting(() => true),
    categories: {
      initial: waiting((type) => type === "INITIAL"),
      processing: waiting((type) => type === "PROCESSING"),
      terminal: waiting((type) => type === "TERMINAL"),
      failed: waiting((type) => type === "FAILED"),
    },
    resources: resources.length > 0 ? resources : undefined,
  };
}

export function sessionRoutes(app: App, { runtime }: Services): void {
  app.on("GET", bothPaths("/status"), (c) => c.json(statusOf(runtime)));
  app.on("GET", ["/factory/~current", `${SESSION}/factory`], (c) => c.json(runtime.inputs.model.echo));

  for (const operation of ["pause", "resume"] as const) {
    app.on("POST", bothPaths(`/${operation}`), async (c) => {
      await readBody(c, runtime.limits.maxBodyBytes);
      if (runtime.generation.run.hasEnded) throw new HttpError(409, `The run has ended, so it cannot ${operation}.`);
      const wasPaused = runtime.isPaused;
      runtime.setPace({ paused: operation === "pause" });
      return c.json({
        sessionId: sessionIdOf(runtime),
        operation: operation.toUpperCase(),
        outcome: runtime.isPaused === wasPaused ? "NO_OP" : "ACCEPTED",
        status: factoryStateOf(runtime),
      });
    });
  }
}
