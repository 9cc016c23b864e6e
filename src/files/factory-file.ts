import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { text as textOf } from "node:stream/consumers";
import type { JsonObject } from "../common";
import {
  checkFactory,
  type FactoryDefinition,
  normaliseFactory,
  noteProvenance,
  refusedSchedules,
  unknownKeys,
} from "../model";
import { readObject } from "./document";
import { findRoot } from "./factory-root";
import type { Folder } from "./folder";
import { MAX_FILE_BYTES, MIB } from "./limits";
import { type Findings, fileProblem, InputError, traceIssues } from "./problem";
import { reading, readText } from "./read-text";
import { type Drafts, joinSplitLayout, undefinedWorkers } from "./split-layout";
import { FACTORY_TEXT } from "./text-fields";

export interface FactorySource {
  readonly factory: FactoryDefinition;
  readonly folder: Folder | undefined;
}

function folderName(file: string): string {
  return basename(dirname(resolve(file))).normalize("NFC") || "factory";
}

export function hasNet(value: JsonObject): boolean {
  return ["workTypes", "workstations", "orchestrator"].some((key) => Object.hasOwn(value, key));
}

/** An empty Factory is valid, but one with no net and with foreign keys is another file, given by mistake. */
function isSomethingElse(value: JsonObject): boolean {
  if (hasNet(value)) return false;
  const canonical = normaliseFactory(value);
  return !hasNet(canonical) && !unknownKeys(canonical).next().done;
}

/** A quick look, so that reading a plain Factory never loads the reader of recordings. */
function looksRecorded(text: string): boolean {
  const namesFormat = /"schema_?version"\s*:\s*"(agent-factory\.(replay|event)\.|factory-recording\/)/i.test(text);
  return namesFormat && (/^\s*[{[]/.test(text) || /^data: ?\{/m.test(text));
}

/** Only a recording may be larger than the limit on a file. */
async function isLargeRecording(file: string): Promise<boolean> {
  return (await stat(file)).size > MAX_FILE_BYTES && looksRecorded(await textOf(createReadStream(file, { end: MIB })));
}

/** The checked Factory at `path`; undefined once its problems are noted. */
export function readFactory(
  path: string,
  findings: Findings,
  drafts: Drafts = new Map(),
  { keepsRefusedSchedules = false } = {},
): Promise<FactorySource | undefined> {
  return findings.attempt(async () => {
    const { file, folder } = await findRoot(path);
    // Read once, since it may be a pipe.
    const text = (await reading(file, () => isLargeRecording(file)))
      ? undefined
      : (drafts.get(file) ?? (await readText(file)));
    if (text === undefined || looksRecorded(text)) {
      const recorded = await (await import("./recorded-factory-file")).factoryInRecording(file, text, findings);
      if (recorded) return { factory: recorded, folder: undefined };
    }
    const problemsBefore = findings.problems.length;
    const root = await readObject(file, "A Factory", FACTORY_TEXT, text);
    const { value, locate, isUnread, documents } = await joinSplitLayout(root, folder, findings, drafts);
    if (isSomethingElse(value)) {
      const message =
        "This is not a Factory: it has neither workTypes nor workstations. A scenario goes after --scenario, and Work after --work.";
      throw new InputError([fileProblem(file, "invalid_factory", message)]);
    }
    const named = { ...value, name: value.name ?? folderName(file) };
    const checked = checkFactory(named);
    const kept = keepsRefusedSchedules && !checked.factory ? refusedSchedules(named) : undefined;
    const { factory, issues, warnings } = kept ? { ...checked, factory: kept.factory, issues: [] } : checked;
    const news = issues.filter((issue) => !isUnread(issue.path));
    findings.refuse(traceIssues(news, locate));
    findings.warn(traceIssues(warnings, locate));
    if (!factory || findings.problems.length > problemsBefore) return undefined;
    findings.warn(traceIssues(undefinedWorkers(factory.workers ?? []), locate));
    noteProvenance(factory, {
      file,
      documents: new Map([[file, { kind: "factory", value: root.value }], ...documents]),
      locate,
      spellings: findings.warnings.filter(({ code }) => code === "legacy_spelling"),
    });
    return { factory, folder };
  });
}
