import { FactoryEmulatorConfigurationError } from "../../common";
import type { FactoryEvent } from "../../events";
import {
  boardAfter,
  type Checkpoint,
  type Commit,
  FactoryEmulatorExecutionPausedError,
  Flaw,
  LedgerSnapshot,
  patchBetween,
  readCheckpoint,
  writeCheckpoint,
} from "../../kernel";
import { Generation, modelFor } from "../generation";
import { HttpError } from "../http-error";
import type { Inputs } from "../inputs";
import { underMendedSchedules } from "../mended-schedules";
import type { ServerLimits } from "../options";
import { type Entry, type Header, readRecords, type Standing, VERSION } from "./records";
import { damage, LEFT_AS_IT_IS, StateRefusal, type StateStore } from "./store";

const EVENTS_IN_A_RECORD = 1_000;

/** The history holds its events as text already. */
function entryText(entry: Omit<Entry, "events">, events: readonly string[]): string {
  return `${JSON.stringify(entry).slice(0, -1)},"events":[${events.join(",")}]}`;
}

function refusalOf(error: unknown): unknown {
  if (error instanceof Flaw) return damage(`an event cannot be read (${error.message.slice(0, -1)})`);
  if (error instanceof HttpError) return damage("its events do not fit its checkpoint");
  if (!(error instanceof FactoryEmulatorConfigurationError)) return error;
  if (error.diagnostics[0]?.code !== "checkpoint_mismatch") return damage("its checkpoint cannot be read", 1);
  const others = error.diagnostics.map(({ path }) =>
    path.includes("factoryHash") ? "another Factory" : "another scenario (the flags and starting Work count too)",
  );
  return new StateRefusal("state_mismatch", `This state is of ${others.join(" and ")}. ${LEFT_AS_IT_IS}`);
}

function readBoard(inputs: Inputs, stored: Checkpoint, events: readonly FactoryEvent[], atMs?: number): Checkpoint {
  const from = underMendedSchedules(stored, events, inputs);
  // That release wrote no attempts.
  const model = modelFor({ ...inputs, scenario: { ...inputs.scenario, attempts: false } }, from);
  const { state, issues } = readCheckpoint(from, model);
  if (!state) throw new FactoryEmulatorConfigurationError(issues);
  const later = events.filter(({ context }) => context.sequence >= state.counters.events);
  return writeCheckpoint(model, boardAfter(model, later, { from: state, atMs, isOfOlderRules: true }));
}

/** A run that a limit stopped opens as it was. One that is already past a limit was made under others. */
function checkLimits({ run }: Generation): void {
  const { failure, resumable } = run;
  if (!(failure instanceof FactoryEmulatorExecutionPausedError)) return;
  const { counters } = LedgerSnapshot.commitOf(resumable.snapshot);
  const { limit, configured } = failure.diagnostic;
  const reached: Record<string, number> = {
    completedDispatches: counters.completedDispatches,
    events: counters.events - counters.attemptEvents,
    virtualElapsedMs: counters.nowMs,
  };
  if ((reached[limit] ?? 0) <= configured) return;
  throw new StateRefusal("state_mismatch", `This state went further than the limits now allow. ${failure.message}`);
}

/** A run as records: a checkpoint, and then the events and the changed rows of each write. Opening one takes no step. */
export class Journal {
  #stored: { generation: Generation; replacement: unknown; commit: Commit; eventCount: number } | undefined;
  #eventsAppended = 0;
  #lengthAppended = 0;

  constructor(
    private readonly store: StateStore,
    private readonly limits: ServerLimits,
  ) {}

  /** The stored run, where it stopped. Undefined for an empty store. It writes nothing. */
  async open(inputs: Inputs): Promise<{ generation: Generation; standing: Standing } | undefined> {
    const records = await this.store.open();
    if (records.length === 0) return undefined;
    try {
      const stored = readRecords(records, (...given) => readBoard(inputs, ...given));
      const generation = new Generation(stored.generation, inputs, this.limits, stored);
      checkLimits(generation);
      return { generation, standing: stored.standing };
    } catch (error) {
      throw refusalOf(error);
    }
  }

  /** Stores the generation as it is at the moment of the call. `moveIds` are those since the last call. */
  write(generation: Generation, standing: Standing, moveIds: readonly string[]): Promise<void> {
    const { maxHistoryEvents, maxHistoryBytes } = this.limits;
    const { run, history, replacement } = generation;
    const before = this.#stored;
    const commit = LedgerSnapshot.commitOf(run.resumable.snapshot);
    this.#stored = { generation, replacement, commit, eventCount: history.end };
    const isLong = this.#eventsAppended > maxHistoryEvents || this.#lengthAppended > maxHistoryBytes;
    if (before?.generation !== generation || before.replacement !== replacement || isLong) {
      return this.#rewrite(generation, standing);
    }
    const events = history.slice(before.eventCount, history.end);
    const entry = {
      ...standing,
      ...(moveIds.length > 0 && { moveIds }),
      ...(commit !== before.commit && { patch: patchBetween(before.commit, commit) }),
    };
    const record = entryText(entry, events);
    this.#eventsAppended += events.length;
    this.#lengthAppended += record.length;
    return this.store.append(record);
  }

  close(): Promise<void> {
    return this.store.close();
  }

  /** Starts the store afresh, at one stroke. That bounds its size, and is how an older version is left behind. */
  #rewrite({ id, run, history, replacement, digest, moveIds }: Generation, standing: Standing): Promise<void> {
    const checkpoint = run.resumable.checkpoint();
    const header: Header = {
      schemaVersion: VERSION,
      generation: id,
      checkpoint,
      replacement,
      digest,
      moveIds: [...moveIds],
    };
    const events = history.slice(0, history.end);
    const records = [JSON.stringify(header)];
    for (let from = 0; from < events.length; from += EVENTS_IN_A_RECORD) {
      records.push(entryText(standing, events.slice(from, from + EVENTS_IN_A_RECORD)));
    }
    // So that the last record is never one that the checkpoint needs.
    records.push(entryText(standing, []));
    this.#eventsAppended = 0;
    this.#lengthAppended = 0;
    return this.store.replace(records);
  }
}
