import { FactoryEmulatorConfigurationError, type Issue, isObject, type JsonObject } from "../../common";
import { checkFactory, type FactoryDefinition, timeText } from "../../model";
import type { Generation } from "../generation";
import { HttpError, Refusal } from "../http-error";
import type { FactoryVersion } from "../replacement";
import { need, type RequestContext, readBody } from "../request";
import type { Runtime } from "../runtime";
import { dropUnknown, shapeOf, warnOfIgnored } from "../unknown-fields";
import type { Routes, Services } from "./services";
import { statusOf } from "./status";
import { targetsOf } from "./validation";

const UNKNOWN = ["unknown_field", "possible_typo"];

function authoredVersion({ version }: FactoryDefinition & { version?: unknown }): Partial<FactoryVersion> {
  const { logical, physical }: JsonObject = isObject(version) ? version : {};
  const isTime = typeof physical === "string" && /^\d{4}-.*T/.test(physical) && !Number.isNaN(Date.parse(physical));
  return { ...(/^\d{1,20}$/.test(`${logical}`) && { logical: `${logical}` }), ...(isTime && { physical }) };
}

function versionOf({ model, replacement }: Generation): FactoryVersion {
  return replacement?.version ?? { logical: "1", physical: timeText(model.script, 0), ...authoredVersion(model.echo) };
}

function nextVersion({ generation }: Runtime, factory: FactoryDefinition & { version?: unknown }): FactoryVersion {
  const present = BigInt(versionOf(generation).logical);
  const given = authoredVersion(factory);
  need(
    given.logical !== undefined || (factory.version ?? undefined) === undefined,
    "version.logical",
    "a whole number",
  );
  const physical = timeText(generation.model.script, generation.run.positionMs);
  const version = { logical: `${present + 1n}`, physical, ...given };
  if (BigInt(version.logical) > present) return version;
  throw new HttpError(409, `The Factory is at version ${present}. Read it again.`, "STALE_FACTORY_VERSION");
}

/** Paths start at `factory` or `scenario`. */
function invalid(factory: JsonObject, issues: readonly Issue[]): HttpError {
  const own = issues.map((issue) => (issue.path[0] === "factory" ? { ...issue, path: issue.path.slice(1) } : issue));
  const hint = issues.some(({ code }) => code === "orphaned_work") ? " POST /emulator/reset clears the board." : "";
  const targets = targetsOf(factory, own, "error");
  return new HttpError(400, new Refusal(own).message + hint, "INVALID_FACTORY", { targets });
}

/** Gives the paths of the fields that were ignored. */
function replace(runtime: Runtime, json: JsonObject): Issue["path"][] {
  const { factory, issues, warnings } = checkFactory(json);
  if (!factory) throw invalid(json, issues);
  const ignored = warnings.filter(({ code }) => UNKNOWN.includes(code)).map(({ path }) => path);
  for (const path of ignored) {
    const holder = path.slice(0, -1).reduce((value, key) => value[key] as JsonObject, factory as object as JsonObject);
    delete holder[path.at(-1) ?? ""];
  }
  const version = nextVersion(runtime, factory);
  if (statusOf(runtime).runtimeStatus !== "IDLE") {
    const why = runtime.generation.run.hasEnded ? "The run has ended" : "Some Work is unfinished";
    throw new HttpError(409, `${why}, and only an idle Factory can be replaced.`, "FACTORY_NOT_IDLE");
  }
  try {
    runtime.replace(factory, version);
  } catch (error) {
    if (error instanceof FactoryEmulatorConfigurationError) throw invalid(json, error.diagnostics);
    throw error instanceof Refusal && error.status === 400 ? invalid(json, error.issues) : error;
  }
  return ignored;
}

export function factoryRoutes({ runtime }: Services): Routes {
  const read = (c: RequestContext): Promise<JsonObject> => readBody(c, runtime.limits.maxBodyBytes);
  const versioned = (): object => ({ ...runtime.generation.model.echo, version: versionOf(runtime.generation) });
  return {
    "GET S/factory": (c) => c.json(versioned()),
    // The editor of older releases refuses a key that it does not know.
    "GET /factory/~current": (c) => c.json(runtime.generation.model.echo),
    "PUT S/factory": async (c) => {
      const body = await read(c);
      const outer = dropUnknown(body, shapeOf("factory", "mode"));
      need(isObject(body.factory), "factory", "an object");
      need(typeof (body.mode ?? "") === "string", "mode", "text");
      warnOfIgnored(c, [...outer, ...replace(runtime, body.factory).map((path) => ["factory", ...path])]);
      return c.json(versioned());
    },
    "POST /factory": async (c) => {
      warnOfIgnored(c, replace(runtime, await read(c)));
      return c.json(runtime.generation.model.echo, 201);
    },
    "POST /factory-validations": async (c) => {
      const body = await read(c);
      const { issues, warnings } = checkFactory(body);
      warnOfIgnored(
        c,
        warnings.filter(({ code }) => UNKNOWN.includes(code)).map(({ path }) => path),
      );
      return c.json({ targets: [...targetsOf(body, issues, "error"), ...targetsOf(body, warnings, "warning")] });
    },
  };
}
