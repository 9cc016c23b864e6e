import { compareText, quote } from "../../common";
import { timeText } from "../../model";
import { HttpError } from "../http-error";
import { need, query } from "../request";
import type { Runtime } from "../runtime";
import { type Routes, type Services, sessionIdOf } from "./services";

export function pendingApprovals(runtime: Runtime): { approvalId: string }[] {
  const { run, model, index } = runtime.generation;
  // The end of a run interrupts their dispatches.
  if (run.hasEnded) return [];
  const stations = new Map(model.net.stations.map(({ name, definition }) => [name, definition]));
  return run.step.snapshot
    .dispatches()
    .flatMap(({ approvalId, dispatchId, workIds, workstation, startedElapsedMs }) => {
      if (approvalId === undefined) return [];
      const { id, description }: { id?: string; description?: unknown } = stations.get(workstation) ?? {};
      const event = index.approvals.get(dispatchId);
      return {
        approvalId,
        sessionId: sessionIdOf(runtime),
        dispatchId,
        workIds,
        workstationId: event?.payload.workstationId ?? id ?? workstation,
        workstationName: workstation,
        description: typeof description === "string" ? description : undefined,
        decisions: ["APPROVE", "REJECT"],
        status: "PENDING",
        eventId: event?.id,
        requestedAt: timeText(model.script, startedElapsedMs),
      };
    })
    .sort((a, b) => compareText(a.approvalId, b.approvalId));
}

export function approvalRoutes({ runtime }: Services): Routes {
  return {
    "GET S/approvals": (c) => {
      need((query(c, "status") ?? "PENDING").toUpperCase() === "PENDING", "status", "PENDING");
      return c.json({ approvals: pendingApprovals(runtime) });
    },
    "GET S/approvals/{id}": (c) => {
      const id = c.req.param("id");
      const approval = pendingApprovals(runtime).find(({ approvalId }) => approvalId === id);
      if (!approval) throw new HttpError(404, `No pending approval has the id ${quote(id)}.`);
      return c.json(approval);
    },
  };
}
