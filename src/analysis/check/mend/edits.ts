import { at, known, type PatchOperation, type Path, patchedJson, pointerTo, valueAt } from "../../../common";
import { authoredPath, type FactoryDefinition, type Provenance } from "../../../model";

/** Sets a field of the canonical Factory, or with a last step of `-` appends to a list. What holds it must exist. */
export interface Edit {
  readonly path: Path;
  readonly value: unknown;
  /** The key that the field has from now on. */
  readonly renamed?: string;
}

/** A mend that is yet to be verified. */
export interface Candidate {
  /** What it does, as sentences. */
  readonly summary: string;
  readonly edits: readonly Edit[];
}

export function append(list: Path, value: unknown): Edit {
  return { path: [...list, "-"], value };
}

export function together(...parts: readonly Candidate[]): Candidate {
  const summaries = parts.map(({ summary }) => summary).filter((summary) => summary !== "");
  return { summary: summaries.join(" "), edits: parts.flatMap(({ edits }) => edits) };
}

function fieldOf({ path }: Edit): Path {
  return path.at(-1) === "-" ? path.slice(0, -1) : path;
}

/** The operations that make an edit in `document`, however that spells `field`. */
function operationsOf(edit: Edit, field: Path, document: unknown): PatchOperation[] {
  const { value, renamed } = edit;
  const holder = authoredPath(document, field.slice(0, -1));
  const own = authoredPath(document, field);
  const exists = own.length > holder.length;
  const target = exists ? own : [...holder, at(field, field.length - 1)];
  const [op, path] = [exists ? "replace" : "add", pointerTo(target)] as const;
  if (renamed !== undefined) {
    const moved = pointerTo([...target.slice(0, -1), renamed]);
    return [
      { op: "move", from: path, path: moved },
      { op: "replace", path: moved, value },
    ];
  }
  if (edit.path.at(-1) !== "-") return [{ op, path, value }];
  return [
    Array.isArray(valueAt(document, target)) ? { op: "add", path: `${path}/-`, value } : { op, path, value: [value] },
  ];
}

export function edited(factory: FactoryDefinition, edits: readonly Edit[]): FactoryDefinition {
  return edits.reduce((json, edit) => patchedJson(json, operationsOf(edit, fieldOf(edit), json)), factory);
}

/** Builds a patch against a Factory's files. Each step is worked out on what the earlier ones left. */
export class PatchBuilder {
  readonly operations: PatchOperation[] = [];
  readonly #documents = new Map<string | undefined, unknown>();

  constructor(private readonly provenance: Provenance) {}

  document(file: string | undefined): unknown {
    return this.#documents.get(file) ?? known(this.provenance.documents.get(file)).value;
  }

  add(file: string | undefined, operations: readonly PatchOperation[]): void {
    this.#documents.set(file, patchedJson(this.document(file), operations));
    for (const operation of operations) {
      this.operations.push(file === undefined || file === this.provenance.file ? operation : { ...operation, file });
    }
  }
}

export function patchOf(edits: readonly Edit[], provenance: Provenance): PatchOperation[] {
  const patch = new PatchBuilder(provenance);
  for (const edit of edits) {
    const { file, path } = provenance.locate(fieldOf(edit));
    patch.add(file, operationsOf(edit, path, patch.document(file)));
  }
  return patch.operations;
}
