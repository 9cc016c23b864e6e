import { validateEntryV1, validateEntryV2, validateHeader } from "../../../schema/generated/server.js";
import { isObject, quote, violationsOf } from "../../common";
import type { FactoryEvent } from "../../events";
import { applyPatches, type Checkpoint, type Patch, type StateV1, sealed } from "../../kernel";
import type { Beginning, Digest } from "../generation";
import type { Pace } from "../pace";
import type { Replacement } from "../replacement";
import { historyFlaw, issueText, parseOrUndefined } from "../saved-run";
import type { Delivered } from "../webhooks/deliveries";
import { damage, notState, StateRefusal } from "./store";

const VERSION_PREFIX = "factory-emulator-state/v";
export const VERSION = `${VERSION_PREFIX}2`;

/** The first record. */
export interface Header {
  readonly schemaVersion: string;
  readonly generation: string;
  readonly checkpoint: Checkpoint;
  readonly replacement?: Replacement | undefined;
  readonly digest?: Digest | undefined;
  readonly moveIds: readonly string[];
}

/** What the server keeps beside the run. Each entry has all of it, and the last one holds. New fields must be optional. */
export interface Standing extends Delivered {
  /** Everything that was due up to this virtual time is done. */
  readonly atMs: number;
  readonly pace?: Pace;
}

/** Each later record: what has happened since the one before. */
export interface Entry extends Standing {
  readonly moveIds?: readonly string[];
  readonly patch?: Patch;
  readonly events: readonly FactoryEvent[];
}

interface StoredRun extends Beginning {
  readonly generation: string;
  readonly checkpoint: Checkpoint;
  readonly standing: Standing;
}

/** Version 1 had no patches, so its board is read out of the events that follow its checkpoint. */
type ReadBoard = (checkpoint: Checkpoint, events: readonly FactoryEvent[], atMs: number | undefined) => Checkpoint;
type EntryV1 = Entry & { readonly commands: readonly { readonly id?: string }[] };

function parse(records: readonly string[]): { header: Header; entries: Entry[] } {
  const values = records.map(parseOrUndefined);
  const [header, ...entries] = values;
  const version = isObject(header) && header.schemaVersion;
  if (typeof version !== "string" || !version.startsWith(VERSION_PREFIX)) throw notState();
  if (version !== VERSION && version !== `${VERSION_PREFIX}1`) {
    const message = `${quote(version)} is newer than this release knows. Upgrade factory-emulator.`;
    throw new StateRefusal("unsupported_state_version", message);
  }
  const validateEntry = version === VERSION ? validateEntryV2 : validateEntryV1;
  for (const [index, value] of values.entries()) {
    const [issue] = violationsOf(index === 0 ? validateHeader : validateEntry, value);
    if (issue) throw damage(issueText(issue).slice(0, -1), index + 1);
  }
  return { header: header as Header, entries: entries as Entry[] };
}

function patched(checkpoint: Checkpoint, entries: readonly Entry[], atMs: number | undefined): Checkpoint {
  const patches = entries.flatMap(({ patch }) => patch ?? []);
  try {
    // The new checksum must not hide what the old one would have shown.
    if (sealed(checkpoint).checksum !== checkpoint.checksum) return checkpoint;
    const virtualElapsedMs = atMs ?? (patches.at(-1) ?? checkpoint).virtualElapsedMs;
    return sealed({ ...checkpoint, virtualElapsedMs, state: applyPatches(checkpoint.state as StateV1, patches) });
  } catch {
    throw damage("its checkpoint cannot be read");
  }
}

/** The run as it stood at the last record, of any version. Its checkpoint is left for `emulate` to check. */
export function readRecords(records: readonly string[], readBoard: ReadBoard): StoredRun {
  const { header, entries } = parse(records);
  const events = entries.flatMap((entry) => entry.events);
  const flaw = historyFlaw(events);
  if (flaw) throw damage(flaw);
  const { events: _events, patch: _patch, moveIds: _moveIds, ...standing } = entries.at(-1) as Entry;
  // The checkpoint of a run that has ended is that of its last step before the end.
  const atMs = events.at(-1)?.type === "SESSION_COMPLETED" ? undefined : standing.atMs;
  const isV1 = header.schemaVersion !== VERSION;
  const moveIdsOf = (entry: Entry): readonly string[] =>
    isV1 ? (entry as EntryV1).commands.flatMap(({ id }) => id ?? []) : (entry.moveIds ?? []);
  return {
    generation: header.generation,
    checkpoint: isV1 ? readBoard(header.checkpoint, events, atMs) : patched(header.checkpoint, entries, atMs),
    replacement: header.replacement,
    digest: header.digest,
    moveIds: header.moveIds.concat(entries.flatMap(moveIdsOf)),
    events,
    standing,
  };
}
