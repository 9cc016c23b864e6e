import type { Path } from "./issue";
import { copyJson, getOwn, type JsonObject, setOwn } from "./json";

/** One step of a JSON Patch (RFC 6902). */
export type PatchOperation = {
  readonly path: string;
  /** Only if the step belongs in the front matter of this `AGENTS.md`, at whose top its paths then start. */
  readonly file?: string;
} & (
  | { readonly op: "add" | "replace"; readonly value: unknown }
  | { readonly op: "move"; readonly from: string }
  | { readonly op: "remove" }
);

export function pointerTo(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function stepsOfPointer(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function valueAt(json: unknown, path: Path): unknown {
  return path.reduce(
    (value: unknown, step) =>
      typeof value === "object" && value ? getOwn(value as JsonObject, String(step)) : undefined,
    json,
  );
}

/** A patched copy. It knows only what mends do: a `move` renames a key, and an `add` to a list appends. */
export function patchedJson<Json>(json: Json, operations: readonly PatchOperation[]): Json {
  const copy = copyJson(json);
  for (const operation of operations) {
    const steps = stepsOfPointer(operation.path);
    const key = steps.pop() ?? "";
    const holder = valueAt(copy, steps) as JsonObject;
    if (operation.op === "remove") delete holder[key];
    else if (operation.op === "move") {
      const old = stepsOfPointer(operation.from).pop() ?? "";
      setOwn(holder, key, holder[old]);
      delete holder[old];
    } else if (Array.isArray(holder) && key === "-") holder.push(copyJson(operation.value));
    else setOwn(holder, key, copyJson(operation.value));
  }
  return copy;
}
