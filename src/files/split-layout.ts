import { type Issue, isObject, type JsonObject, type Path, quote } from "../common";
import { type AuthoredDocument, normaliseStation, normaliseWorker } from "../model";
import type { Folder } from "./folder";
import { readFrontMatter } from "./front-matter";
import { overlay } from "./overlay";
import { type Findings, part, type Traced, traceIssues } from "./problem";
import { readText } from "./read-text";

const NORMALISERS = { workers: normaliseWorker, workstations: normaliseStation };
type ListName = keyof typeof NORMALISERS;

/** Texts to read in place of the files of those names. */
export type Drafts = ReadonlyMap<string, string>;

interface Reading {
  readonly findings: Findings;
  readonly drafts: Drafts;
  readonly documents: Map<string, AuthoredDocument>;
}

interface WholeFactory extends Traced<JsonObject> {
  /** The front matter that was read, by file. */
  readonly documents: ReadonlyMap<string, AuthoredDocument>;
  /** Whether a path lies in an entry whose `AGENTS.md` was refused, so that what it lacks is no news. */
  isUnread(path: Path): boolean;
}

function normalised(list: ListName, { value, locate }: Traced<JsonObject>, findings: Findings): Traced<JsonObject> {
  const note = (issue: Issue): void => {
    const traced = traceIssues([issue], locate);
    if (issue.code === "conflicting_spellings") findings.refuse(traced);
    else findings.warn(traced);
  };
  return { value: NORMALISERS[list](value, note), locate };
}

async function agentsFile(listFolder: Folder, name: string): Promise<string | undefined> {
  let folder: Folder | undefined = listFolder;
  for (const segment of name.split("/")) folder = await folder?.folder(folder.declared(segment));
  return folder?.file(folder.fixed("AGENTS.md"));
}

async function withFrontMatter(
  list: ListName,
  entry: Traced,
  listFolder: Folder,
  { findings, drafts, documents }: Reading,
): Promise<Traced> {
  if (!isObject(entry.value)) return entry;
  const { name, type } = NORMALISERS[list](entry.value);
  if (typeof name !== "string" || (list === "workers" && type)) return entry;
  const file = await agentsFile(listFolder, name);
  if (file === undefined) return entry;
  const authored = await readFrontMatter(file, drafts.get(file) ?? (await readText(file)), findings);
  documents.set(file, { kind: list, value: authored.value });
  const frontMatter = normalised(list, authored, findings);
  return overlay(normalised(list, { value: entry.value, locate: entry.locate }, findings), frontMatter);
}

/** Each entry of a list; undefined for one whose file was refused. */
async function readEntries(
  list: ListName,
  root: Traced<JsonObject>,
  folder: Folder | undefined,
  reading: Reading,
): Promise<(Traced | undefined)[]> {
  const { findings } = reading;
  const declared = root.value[list];
  if (!folder || !Array.isArray(declared)) return [];
  const listFolder = await findings.attempt(async () => folder.folder(folder.fixed(list)));
  if (!listFolder) return [];
  const entries: (Traced | undefined)[] = [];
  for (const [index, value] of declared.entries()) {
    const entry = part(root.locate, [list, index], value);
    entries.push(await findings.attempt(() => withFrontMatter(list, entry, listFolder, reading)));
  }
  return entries;
}

/** The root file with the front matter of every declared worker and station merged in. */
export async function joinSplitLayout(
  root: Traced<JsonObject>,
  folder: Folder | undefined,
  findings: Findings,
  drafts: Drafts,
): Promise<WholeFactory> {
  const documents: Reading["documents"] = new Map();
  const value = { ...root.value };
  const lists = new Map<unknown, (Traced | undefined)[]>();
  for (const list of ["workers", "workstations"] as const) {
    const entries = await readEntries(list, root, folder, { findings, drafts, documents });
    const declared = root.value[list];
    if (entries.length === 0 || !Array.isArray(declared)) continue;
    value[list] = declared.map((authored, index) => entries[index]?.value ?? authored);
    lists.set(list, entries);
  }
  const entryAt = ([list, index]: Path) => (typeof index === "number" ? lists.get(list)?.[index] : undefined);
  return {
    value,
    documents,
    locate: (path) => entryAt(path)?.locate(path.slice(2)) ?? root.locate(path),
    isUnread: (path) => lists.has(path[0]) && path.length > 1 && entryAt(path) === undefined,
  };
}

/** Where some workers are defined, one that is not has probably lost its file. */
export function undefinedWorkers(workers: readonly { name: string; type?: string }[]): Issue[] {
  if (!workers.some(({ type }) => type)) return [];
  return workers.flatMap(({ name, type }, index) => {
    if (type) return [];
    const message = `The worker ${quote(name)} has no type, here or in ${quote(`workers/${name}/AGENTS.md`)}.`;
    return [{ code: "undefined_worker", path: ["workers", index], message }];
  });
}
