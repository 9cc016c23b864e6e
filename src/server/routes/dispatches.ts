import { quote } from "../../common";
import type { DispatchRow } from "../dispatch-log";
import { HttpError } from "../http-error";
import { need, query, type RequestContext } from "../request";
import type { Runtime } from "../runtime";
import { warn } from "../unknown-fields";
import { type Routes, type Services, sessionIdOf } from "./services";

const STATUSES = ["QUEUED", "RUNNING", "COMPLETED", "FAILED", "INTERRUPTED"];

/** An answer from a history that has lost its start says so. `lacking` names the part of it that is short. */
export function dispatchRows(c: RequestContext, { generation }: Runtime, lacking = "the list"): DispatchRow[] {
  const { history, dispatches, model, run } = generation;
  if (history.start > 0) warn(c, `dispatches that ended before event ${history.start} are left out of ${lacking}`);
  return dispatches.rows(model.echo, run.step.snapshot.dispatches());
}

function summaryOf({ id, workstation, worker, end }: DispatchRow, { generation }: Runtime) {
  const ifEnded = end?.outcome === "FAILED" ? "FAILED" : "COMPLETED";
  return {
    id,
    status: end ? ifEnded : generation.run.hasEnded ? "INTERRUPTED" : "RUNNING",
    dispatchKind: "PETRI_TRANSITION",
    confirmationState: "CONFIRMED",
    label: workstation,
    attempt: 1,
    retryable: end?.providerFailure?.family && end.providerFailure.family !== "terminal",
    failureClassification: end?.failureDetail?.reason,
    failureDetail: end?.failureDetail,
    modelProvider: worker.modelProvider,
    model: worker.model,
    usage: end && { ...end.usage, durationMillis: end.durationMillis },
  };
}

export function dispatchRoutes({ runtime }: Services): Routes {
  return {
    "GET S/dispatches": (c) => {
      const wanted = query(c, "status")?.toUpperCase();
      need(wanted === undefined || STATUSES.includes(wanted), "status", `one of ${STATUSES.join(", ")}`);
      const all = dispatchRows(c, runtime).map((row) => summaryOf(row, runtime));
      const dispatches = all.filter(({ status }) => status === (wanted ?? status));
      return c.json({ sessionId: sessionIdOf(runtime), dispatches });
    },
    "GET S/dispatches/{id}": (c) => {
      const id = c.req.param("id");
      const row = dispatchRows(c, runtime).find((one) => one.id === id);
      if (!row) throw new HttpError(404, `No dispatch in the history has the id ${quote(id)}.`);
      return c.json({
        ...summaryOf(row, runtime),
        sessionId: sessionIdOf(runtime),
        orchestratorKind: "PETRI",
        relatedWorkIds: row.workIds,
        petri: { transitionId: row.workstation, workstationName: row.workstation, workerType: row.worker.type },
      });
    },
  };
}
