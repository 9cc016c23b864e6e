import { validateSavedRun } from "../../schema/generated/server.js";
import { contentHash, isObject, pathText, quote, sortKeys, type Violation, violationsOf } from "../common";
import { eventIssues, type FactoryEvent } from "../events";
import type { Checkpoint } from "../kernel";
import { OPENING_EVENTS } from "./event-log";
import { type Beginning, type Digest, eventsUpTo, type Generation } from "./generation";
import { HttpError } from "./http-error";
import type { Inputs } from "./inputs";
import { underMendedSchedules } from "./mended-schedules";
import type { Replacement } from "./replacement";

const VERSION_PREFIX = "factory-emulator-server-checkpoint/v";
const VERSION = `${VERSION_PREFIX}1`;

/** A checkpoint with the events that led to it, so that a dashboard can rebuild the board after a restore. */
interface SavedRun {
  readonly schemaVersion: string;
  readonly checkpoint: Checkpoint;
  readonly replacement?: Replacement | undefined;
  readonly digest?: Digest | undefined;
  readonly moveIds: readonly string[];
  /** As JSON text, which keeps its bytes through a client that sorts keys. */
  readonly events: readonly string[];
  readonly checksum: string;
}

function checksumOf({
  checkpoint,
  replacement,
  digest,
  moveIds,
  events,
}: Omit<SavedRun, "schemaVersion" | "checksum">): string {
  return contentHash([
    checkpoint.checksum,
    moveIds,
    events.map(contentHash),
    ...(replacement ? [sortKeys(replacement)] : []),
    ...(digest ? [sortKeys(JSON.parse(JSON.stringify(digest)))] : []),
  ]);
}

export function saveRun(generation: Generation): SavedRun {
  const { run, history, replacement, moveIds } = generation;
  const checkpoint = run.checkpoint();
  const events = history.slice(0, eventsUpTo(checkpoint));
  const body = { checkpoint, replacement, digest: generation.digest, moveIds: [...moveIds], events };
  return { schemaVersion: VERSION, ...body, checksum: checksumOf(body) };
}

export function parseOrUndefined(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export function issueText({ path, message }: Violation): string {
  return `${pathText(path)}: ${message}`;
}

/** What keeps these from being a history: the opening events, and then a run of events without a gap. */
export function historyFlaw(events: readonly unknown[]): string | undefined {
  if (events.length < OPENING_EVENTS) return "the opening events are missing";
  let next = 0;
  for (const [index, event] of events.entries()) {
    if (eventIssues(event).length > 0) return `event ${index} is malformed`;
    const { sequence } = (event as FactoryEvent).context;
    if (index === OPENING_EVENTS ? sequence < next : sequence !== next) return `event ${index} is out of order`;
    next = sequence + 1;
  }
  return undefined;
}

/** Reads what `saveRun` gave, or a bare checkpoint. The checkpoint itself is left for `emulate` to check. */
export function readSavedRun(json: unknown, present: Generation, own: Inputs): Beginning {
  const version = isObject(json) && json.schemaVersion;
  if (typeof version !== "string" || !version.startsWith(VERSION_PREFIX)) {
    const isOfPresent =
      isObject(json) &&
      json.factoryHash === present.model.hashes.factory &&
      json.scenarioHash === present.model.hashes.scenario;
    const events = present.history.opening.map((event) => JSON.parse(event));
    return {
      checkpoint: json as Checkpoint,
      replacement: isOfPresent ? present.replacement : undefined,
      moveIds: [],
      events,
      isBare: true,
    };
  }
  if (version !== VERSION) {
    throw new HttpError(400, `${quote(version)} is newer than this release knows. Upgrade factory-emulator.`);
  }
  const damage = (what: string): HttpError => new HttpError(400, `The checkpoint is damaged: ${what}`);
  const [issue] = violationsOf(validateSavedRun, json);
  if (issue) throw damage(issueText(issue));
  const saved = json as SavedRun;
  if (saved.checksum !== checksumOf(saved)) throw damage("it does not match its checksum.");
  const events = saved.events.map(parseOrUndefined);
  const flaw = historyFlaw(events);
  if (flaw) throw damage(`${flaw}.`);
  return {
    checkpoint: underMendedSchedules(saved.checkpoint, events as FactoryEvent[], own),
    replacement: saved.replacement,
    digest: saved.digest,
    moveIds: saved.moveIds,
    events: events as FactoryEvent[],
  };
}
