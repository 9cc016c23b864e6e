import { FactoryEmulatorConfigurationError } from "../../../common/configuration-error";
import { type Issue, quote } from "../../../common/issue";
import { isObject } from "../../../common/json";
import type { FactoryEvent } from "../../../events/event";
import { listOf, objectWith, satisfying, text } from "../../../events/shape";
import type { Checkpoint } from "../../../kernel/checkpoint";
import type { Command } from "../../../kernel/step";
import { Generation } from "../generation";
import type { Inputs } from "../inputs";
import type { ServerLimits } from "../options";
import { historyFlaw, issueText, parseOrUndefined } from "../saved-run";
import { damage, LEFT_AS_IT_IS, notState, StateRefusal, type StateStore } from "./store";

const VERSION_PREFIX = "factory-emulator-state/v";
const VERSION = `${VERSION_PREFIX}1`;
const EVENTS_IN_A_RECORD = 1_000;

/** The first record. */
interface Header {
  readonly schemaVersion: string;
  readonly generation: string;
  readonly checkpoint: Checkpoint;
  readonly moveIds: readonly string[];
}

/** Each later record: what has happened since the one before. */
interface Entry {
  /** Everything that was due up to this virtual time is done. */
  readonly atMs: number;
  /** Those that were accepted, with their stamps. A move's `id` is its `requestId`. */
  readonly commands: readonly Command[];
  /** The webhook is done with the events before this sequence number. */
  readonly delivered: number;
  readonly events: readonly FactoryEvent[];
}

export type Progress = Omit<Entry, "events">;

const count = satisfying("a whole number", (value) => Number.isSafeInteger(value) && Number(value) >= 0);
const headerIssues = objectWith({
  generation: satisfying("an id", (value) => typeof value === "string" && /^[\w-]+$/.test(value)),
  checkpoint: objectWith({}),
  moveIds: listOf(text),
});
const entryIssues = objectWith({
  atMs: count,
  commands: listOf(objectWith({ atMs: count })),
  delivered: count,
  events: listOf(objectWith({})),
});

function entryText(progress: Progress, events: readonly string[]): string {
  return `${JSON.stringify(progress).slice(0, -1)},"events":[${events.join(",")}]}`;
}

function readRecords(records: readonly string[]): { header: Header; entries: Entry[] } {
  const values = records.map(parseOrUndefined);
  const [header, ...entries] = values;
  const version = isObject(header) && header.schemaVersion;
  if (typeof version !== "string" || !version.startsWith(VERSION_PREFIX)) throw notState();
  if (version !== VERSION) {
    const message = `${quote(version)} is newer than this release knows. Upgrade factory-emulator.`;
    throw new StateRefusal("unsupported_state_version", message);
  }
  for (const [index, value] of values.entries()) {
    const [issue] = (index === 0 ? headerIssues : entryIssues)(value);
    if (issue) throw damage(issueText(issue).slice(0, -1), index + 1);
  }
  return { header: header as Header, entries: entries as Entry[] };
}

function checkpointRefusal(diagnostics: readonly Issue[]): StateRefusal {
  if (diagnostics[0]?.code !== "checkpoint_mismatch") return damage("its checkpoint cannot be read", 1);
  const others = diagnostics.map(({ path }) =>
    path.includes("factoryHash") ? "another Factory" : "another scenario (the flags and starting Work count too)",
  );
  return new StateRefusal("state_mismatch", `This state is of ${others.join(" and ")}. ${LEFT_AS_IT_IS}`);
}

/**
 * A run as records: a checkpoint, and the commands and events since. To go on, the commands are sent again at their
 * stamps, which must give the stored events.
 */
export class Journal {
  #generation: Generation | undefined;
  #storedEvents = 0;
  #eventsAppended = 0;
  #lengthAppended = 0;

  constructor(
    private readonly store: StateStore,
    private readonly limits: ServerLimits,
  ) {}

  /** The stored run, brought up to where it stopped. Undefined for an empty store. It writes nothing. */
  async open(inputs: Inputs): Promise<{ generation: Generation; delivered: number | undefined } | undefined> {
    const records = await this.store.open();
    if (records.length === 0) return undefined;
    const { header, entries } = readRecords(records);
    const events = entries.flatMap((entry) => entry.events);
    const flaw = historyFlaw(events);
    if (flaw) throw damage(flaw);
    let generation: Generation;
    try {
      generation = new Generation(header.generation, inputs, this.limits, { ...header, events });
    } catch (error) {
      throw checkpointRefusal(error instanceof FactoryEmulatorConfigurationError ? error.diagnostics : []);
    }
    for (const { commands, atMs } of entries) {
      for (const command of commands) generation.apply(command);
      generation.run.reach(atMs);
    }
    if (!generation.isConsistent) {
      generation.run.stop();
      const { failure } = generation.run;
      if (!failure) throw damage("its commands do not give its events");
      throw new StateRefusal("state_mismatch", `This state went further than the limits now allow. ${failure.message}`);
    }
    this.#generation = generation;
    this.#storedEvents = (events.at(-1)?.context.sequence ?? 0) + 1;
    this.#eventsAppended = events.length;
    this.#lengthAppended = records.slice(1).reduce((sum, record) => sum + record.length, 0);
    return { generation, delivered: entries.at(-1)?.delivered };
  }

  /** Stores the generation as it is at the moment of the call. */
  write(generation: Generation, progress: Progress): Promise<void> {
    const { maxHistoryEvents, maxHistoryBytes } = this.limits;
    const isLong = this.#eventsAppended > maxHistoryEvents || this.#lengthAppended > maxHistoryBytes;
    if (generation !== this.#generation || isLong) return this.#rewrite(generation, progress);
    const events = generation.history.slice(this.#storedEvents, generation.history.end);
    const record = entryText(progress, events);
    this.#storedEvents += events.length;
    this.#eventsAppended += events.length;
    this.#lengthAppended += record.length;
    return this.store.append(record);
  }

  close(): Promise<void> {
    return this.store.close();
  }

  /** Starts the store afresh from a checkpoint, which bounds its size and the time that a restart takes. */
  #rewrite(generation: Generation, { atMs, delivered }: Progress): Promise<void> {
    const { id, run, history, moveIds } = generation;
    const checkpoint = run.checkpoint();
    const header: Header = { schemaVersion: VERSION, generation: id, checkpoint, moveIds: [...moveIds] };
    const progress = { atMs: Math.max(atMs, checkpoint.virtualElapsedMs), commands: [], delivered };
    const events = history.slice(0, history.end);
    const records = [JSON.stringify(header)];
    for (let from = 0; from < events.length; from += EVENTS_IN_A_RECORD) {
      records.push(entryText(progress, events.slice(from, from + EVENTS_IN_A_RECORD)));
    }
    // So that the last record is never one that the checkpoint needs.
    records.push(entryText(progress, []));
    this.#generation = generation;
    this.#storedEvents = history.end;
    this.#eventsAppended = 0;
    this.#lengthAppended = 0;
    return this.store.replace(records);
  }
}
