import { quote } from "../../common";
import type { BoardWork, Snapshot } from "../../kernel";
import { HttpError } from "../http-error";
import { need } from "../request";
import { shapeOf } from "../unknown-fields";
import { isSessionRoute, type Routes, readKnown, type Services } from "./services";
import { tokenView, workView } from "./work-view";

function find(snapshot: Snapshot, workId = ""): BoardWork {
  const work = snapshot.work(workId);
  if (!work) throw new HttpError(404, `No Work on the board has the id ${quote(workId)}.`);
  return work;
}

export function workRoutes({ runtime }: Services): Routes {
  return {
    "GET S/work/{id}": (c) => {
      const { snapshot } = runtime.generation.run.step;
      const work = find(snapshot, c.req.param("id"));
      return c.json({
        ...workView(c, work, snapshot, runtime),
        ...(isSessionRoute(c) ? {} : tokenView(work, runtime)),
      });
    },

    "POST S/work/{id}/move": async (c) => {
      const body = await readKnown(c, runtime, shapeOf("stateName", "requestId"));
      const { stateName } = body;
      const id = body.requestId ?? "";
      need(typeof stateName === "string", "stateName", "the name of a state");
      need(typeof id === "string" && id.length <= 512, "requestId", "text of at most 512 characters");
      if (runtime.generation.moveIds.has(id)) {
        throw new HttpError(409, `The move ${quote(id)} was already applied.`, "MOVE_WORK_REQUEST_ALREADY_APPLIED");
      }
      const workId = c.req.param("id") ?? "";
      const { snapshot } = runtime.apply({ type: "move", workId, state: stateName, ...(id !== "" && { id }) });
      return c.json(workView(c, find(snapshot, workId), snapshot, runtime));
    },
  };
}
