import { camelCase, type Issue, isObject, type JsonObject, type Path } from "../../common";
import type { ScenarioV2 } from "../scenario/scenario";
import { normaliseStation } from "./normalise";

/** Where something was written. `path` has canonical keys, and starts at the top of that file. */
export interface Origin {
  /** A file, or a flag such as `--until`. */
  file?: string;
  line?: number;
  column?: number;
  path: Path;
}

/** A root file, or the front matter of one entry of a list, as it was written. */
export interface AuthoredDocument {
  readonly kind: "factory" | "workers" | "workstations";
  readonly value: JsonObject;
}

/** What only a Factory's files know. */
export interface Provenance {
  /** The root file. */
  readonly file: string | undefined;
  /** By file. A recording has none, since it cannot be edited. */
  readonly documents: ReadonlyMap<string | undefined, AuthoredDocument>;
  /** Traces a path in the canonical Factory back. */
  locate(path: Path): Origin;
  /** The old spellings that loading has put right. */
  readonly spellings: readonly (Issue & Origin)[];
  /** The Work in `inputs/`. */
  readonly seeds?: ScenarioV2["initialSubmissions"];
}

// Kept beside the Factory, which so stays plain JSON.
const PROVENANCES = new WeakMap<object, { json: string; provenance: Provenance }>();

export function noteProvenance(factory: object, provenance: Provenance): void {
  PROVENANCES.set(factory, { json: JSON.stringify(factory), provenance });
}

/** Undefined unless this very object was loaded from files, and has not been changed since. */
export function provenanceOf(factory: object): Provenance | undefined {
  const noted = PROVENANCES.get(factory);
  return noted && noted.json === JSON.stringify(factory) ? noted.provenance : undefined;
}

/** The key of `object` that normalising turns into `canonical`. Asking the normaliser keeps its table in one place. */
function authoredKey(object: JsonObject, canonical: string): string | undefined {
  if (Object.hasOwn(object, canonical)) return canonical;
  if (canonical === "guards" && Object.hasOwn(object, "guard")) return "guard";
  const keys = Object.keys(object);
  return (
    keys.find((key) => camelCase(key) === canonical) ??
    keys.find((key) => Object.hasOwn(normaliseStation({ [key]: object[key] }), canonical))
  );
}

/** A path into the canonical form of `authored`, as it is spelled in `authored`, for as far as it exists there. */
export function authoredPath(authored: unknown, path: Path): Path {
  const [step, ...rest] = path;
  if (step === undefined) return [];
  if (typeof step === "number") {
    // A lone item may stand for a list of one.
    if (!Array.isArray(authored)) return authoredPath(authored, rest);
    return step < authored.length ? [step, ...authoredPath(authored[step], rest)] : [];
  }
  const key = isObject(authored) ? authoredKey(authored, step) : undefined;
  if (key === undefined || !isObject(authored)) return [];
  const isLifted = key === "definition" && step !== key;
  return [key, ...authoredPath(authored[key], isLifted ? path : rest)];
}
