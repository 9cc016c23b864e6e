import {
  camelCase,
  type Issue,
  isObject,
  type JsonObject,
  known,
  type PatchOperation,
  type Path,
  pointerTo,
  sortKeys,
  valueAt,
} from "../../../common";
import {
  type AuthoredDocument,
  authoredPath,
  normaliseFactory,
  normaliseStation,
  normaliseWorker,
  type Provenance,
} from "../../../model";
import { PatchBuilder } from "./edits";

const NORMALISERS = { factory: normaliseFactory, workers: normaliseWorker, workstations: normaliseStation };

/** A field as it is read. Asking the normaliser keeps its tables in one place. */
function canonicalField(kind: AuthoredDocument["kind"], path: Path, key: string, value: unknown): [string, unknown] {
  const { length } = path.filter((step) => step !== "definition");
  const isOfStation = kind === "factory" && path[0] === "workstations" && length === 3;
  const normalise = isOfStation ? normaliseStation : length === 1 ? NORMALISERS[kind] : undefined;
  return Object.entries(normalise?.({ [key]: value }) ?? {})[0] ?? [camelCase(key), value];
}

function respelled(document: unknown, kind: AuthoredDocument["kind"], path: Path): PatchOperation[] {
  const own = authoredPath(document, path);
  const holder = own.slice(0, -1);
  const [key, value] = canonicalField(kind, path, String(own.at(-1)), valueAt(document, own));
  const [from, to] = [pointerTo(own), pointerTo([...holder, key])];
  const present = valueAt(document, [...holder, key]);
  if (present === undefined) {
    // `timeout` and `stopToken` change their shape too. Nothing else is copied, so no secret is.
    const isReshaped =
      ["timeout", "stopToken"].includes(camelCase(String(own.at(-1)))) && key !== camelCase(String(own.at(-1)));
    return [{ op: "move", from, path: to }, ...(isReshaped ? [{ op: "replace", path: to, value } as const] : [])];
  }
  const additions =
    Array.isArray(present) && Array.isArray(value)
      ? value.filter((word) => !present.includes(word)).map((word) => ["-", word] as const)
      : Object.entries(isObject(present) && isObject(value) ? value : {}).filter(
          ([inner]) => valueAt(present, [inner]) === undefined,
        );
  return [
    ...additions.map(([step, added]) => ({ op: "add", path: `${to}/${step}`, value: added }) as const),
    { op: "remove", path: from },
  ];
}

/** Respells every use of `key`. It is verified: each file then reads as the very same Factory, and lacks that spelling. */
export function respelling(key: string, provenance: Provenance): PatchOperation[] | undefined {
  const isUse = ({ code, path }: Issue): boolean => code === "legacy_spelling" && path.at(-1) === key;
  const uses = provenance.spellings.filter(isUse);
  const patch = new PatchBuilder(provenance);
  for (const { file, path } of uses) {
    patch.add(file, respelled(patch.document(file), known(provenance.documents.get(file)).kind, path));
  }
  const isVerified = [...new Set(uses.map(({ file }) => file))].every((file) => {
    const { kind, value } = known(provenance.documents.get(file));
    const notes: Issue[] = [];
    const after = NORMALISERS[kind](patch.document(file) as JsonObject, (note) => notes.push(note));
    return !notes.some(isUse) && JSON.stringify(sortKeys(after)) === JSON.stringify(sortKeys(NORMALISERS[kind](value)));
  });
  return isVerified ? patch.operations : undefined;
}
