import { isObject } from "../../common";
import { checkFactory, timeText } from "../../model";
import type { Generation } from "../generation";
import { readBody } from "../request";
import type { Routes, Services } from "./services";
import { targetsOf } from "./validation";

/** As authored, or else the first. */
function versionOf({ model }: Generation): { logical: string; physical: string } {
  const { version }: { name: string; version?: unknown } = model.echo;
  const { logical, physical } = isObject(version) ? version : ({} as Record<string, unknown>);
  return {
    logical: /^\d+$/.test(`${logical}`) ? `${logical}` : "1",
    physical: typeof physical === "string" ? physical : timeText(model.script, 0),
  };
}

export function factoryRoutes({ runtime }: Services): Routes {
  return {
    "GET S/factory": (c) => c.json({ ...runtime.generation.model.echo, version: versionOf(runtime.generation) }),
    // The editor of older releases refuses a key that it does not know.
    "GET /factory/~current": (c) => c.json(runtime.generation.model.echo),
    "POST /factory-validations": async (c) => {
      const body = await readBody(c, runtime.limits.maxBodyBytes);
      const { issues, warnings } = checkFactory(body);
      return c.json({ targets: [...targetsOf(body, issues, "error"), ...targetsOf(body, warnings, "warning")] });
    },
  };
}
