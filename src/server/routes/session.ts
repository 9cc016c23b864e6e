import { timeText } from "../../model";
import { HttpError } from "../http-error";
import { need, query } from "../request";
import type { Runtime } from "../runtime";
import { pendingApprovals } from "./approvals";
import { identityOf, type Routes, type Services, sessionIdOf } from "./services";
import { statusOf } from "./status";

const SCOPES = ["live", "all", "persisted", "history"];

function sessionOf(runtime: Runtime): object {
  const { run, model } = runtime.generation;
  const { name } = model.net.factory;
  const { runtimeStatus, lifecycleControlStatus, resources = [], ...progress } = statusOf(runtime);
  const identity = Object.entries(identityOf(runtime)).map(([key, value]) => [key.replace(/Id$/, "ID"), value]);
  const updatedAt = timeText(model.script, run.positionMs);
  return {
    id: sessionIdOf(runtime),
    target: { kind: "default" },
    isDefault: true,
    // No path of the host is given out.
    project: name,
    folderPath: name,
    factoryDir: name,
    runtime: {
      orchestratorKind: "PETRI",
      status: runtimeStatus,
      lifecycleControlStatus,
      progress: { ...progress, inFlightCount: run.step.snapshot.dispatches().length },
      usage: { resources },
      lifecycle: { startedAt: timeText(model.script, 0), updatedAt, finishedAt: run.hasEnded ? updatedAt : undefined },
      streamIdentity: Object.fromEntries(identity),
      pendingHumanApprovals: pendingApprovals(runtime),
    },
  };
}

export function sessionRoutes({ runtime }: Services): Routes {
  return {
    "GET /factory-sessions": (c) => {
      const scope = query(c, "scope")?.toLowerCase() ?? "live";
      need(SCOPES.includes(scope), "scope", `one of ${SCOPES.join(", ")}`);
      return c.json({ sessions: scope === "live" || scope === "all" ? [sessionOf(runtime)] : [] });
    },
    "GET S": (c) => c.json(sessionOf(runtime)),
    "DELETE S": () => {
      throw new HttpError(409, "The default session is never deleted. POST /emulator/reset starts its run again.");
    },
    "GET S/status": (c) => c.json(statusOf(runtime)),
    "GET S/result": (c) => c.json({ sessionId: sessionIdOf(runtime), status: statusOf(runtime).runtimeStatus }),
    "GET /models": (c) => c.json({ results: [] }),
    "GET /packaged-factories": (c) => c.json({ factories: [] }),
    "GET S/worker-sessions": (c) => c.json({ sessions: [] }),
    "GET S/artifacts": (c) => c.json({ sessionId: sessionIdOf(runtime), artifacts: [] }),
  };
}
