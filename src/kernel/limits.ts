import { type FactoryEmulatorConfigurationDiagnostic, isObject, quote, suggestion } from "../common";
import { type Model, type Script, type Station, timeText } from "../model";
import type { Counters } from "./ledger/rows";

export interface ResolvedFactoryEmulatorLimits {
  readonly maxCompletedDispatches: number;
  readonly maxEvents: number;
  readonly maxVirtualElapsedMs: number;
  readonly maxZeroDurationBatches: number;
  /** Paces a session's `yieldControl`, and nothing else. */
  readonly maxSynchronousBatches: number;
  readonly maxSynchronousWorkItems: number;
}

export type FactoryEmulatorLimits = { -readonly [Name in keyof ResolvedFactoryEmulatorLimits]?: number | undefined };

/** The stream's limits: upstream's names without their caps, and one on the size of the board. `Infinity` lifts one. */
export type Limits = FactoryEmulatorLimits & { maxWorkItems?: number | undefined };

export const DEFAULT_FACTORY_EMULATOR_LIMITS: ResolvedFactoryEmulatorLimits = Object.freeze({
  maxCompletedDispatches: 1_000,
  maxEvents: 10_000,
  maxVirtualElapsedMs: 3_600_000,
  maxZeroDurationBatches: 1_000,
  maxSynchronousBatches: 100,
  maxSynchronousWorkItems: 1_000,
});

export const FACTORY_EMULATOR_LIMIT_HARD_CAPS: ResolvedFactoryEmulatorLimits = Object.freeze({
  maxCompletedDispatches: 100_000,
  maxEvents: 1_000_000,
  maxVirtualElapsedMs: 86_400_000,
  maxZeroDurationBatches: 10_000,
  maxSynchronousBatches: 10_000,
  maxSynchronousWorkItems: 100_000,
});

const TEN_YEARS_MS = 3_653 * 86_400_000;

/** The ceiling of the default limit on the board: about what a heap of 4 GB holds. */
export const MOST_WORK_ITEMS = 2_000_000;

/**
 * Each limit that stops a run: its kind, and the stream's default as a base plus so much for each submitted Work.
 * A run with no end in time starts with only a part of some bases, and earns the rest as it makes Work, so that a
 * loop of a few Work is stopped early.
 */
const CHECKS = {
  zeroDurationBatches: { option: "maxZeroDurationBatches", kind: "zero-duration-cycle", base: 100_000, perWork: 10 },
  synchronousWorkItems: {
    option: "maxSynchronousWorkItems",
    kind: "bounded-work-exceeded",
    base: 1_000_000,
    perWork: 10,
  },
  completedDispatches: {
    option: "maxCompletedDispatches",
    kind: "budget-exceeded",
    base: 1_000_000,
    startsWith: 200_000,
    perWork: 40,
  },
  events: { option: "maxEvents", kind: "budget-exceeded", base: 2_500_000, startsWith: 500_000, perWork: 100 },
  virtualElapsedMs: { option: "maxVirtualElapsedMs", kind: "budget-exceeded", base: TEN_YEARS_MS, perWork: 0 },
  workItems: { option: "maxWorkItems", kind: "budget-exceeded", base: 1_000_000, perWork: 10, most: MOST_WORK_ITEMS },
} as const;

export type LimitName = keyof typeof CHECKS;

/** The option that sets each limit which stops a run. */
export const LIMIT_OPTIONS = new Map(Object.entries(CHECKS).map(([name, { option }]) => [name, option as string]));

export interface FactoryEmulatorExecutionDiagnostic {
  readonly kind: "budget-exceeded" | "zero-duration-cycle" | "bounded-work-exceeded";
  readonly limit: LimitName;
  readonly configured: number;
  readonly observed: number;
  readonly virtualTime: string;
  readonly virtualElapsedMs: number;
}

/** A limit stopped the run. Nothing of the batch that would have passed it was written. */
export class FactoryEmulatorExecutionPausedError extends Error {
  override readonly name = "FactoryEmulatorExecutionPausedError";
  readonly code = "execution_paused";

  constructor(
    readonly diagnostic: FactoryEmulatorExecutionDiagnostic,
    /** Those that started most lately: in an endless loop, the loop's. */
    readonly workstations: readonly string[] = [],
  ) {
    const { limit, observed, configured } = diagnostic;
    const loop =
      workstations.length > 0
        ? ` Last at work: ${workstations.map(quote).join(", ")}. If that is no endless loop, raise the limit.`
        : "";
    super(
      `The run is paused: ${limit} would reach ${observed}, past the limit of ${configured} (${CHECKS[limit]?.option}).${loop}`,
    );
  }
}

/** One limit, with its default resolved. */
export class Limit {
  readonly #base: number;
  readonly #startsWith: number;
  readonly #perWork: number;
  readonly #most: number;
  /** What it allows before anything is earned. */
  readonly least: number;

  constructor(
    private readonly name: LimitName,
    limits: Limits,
    private readonly script: Script,
  ) {
    const check = CHECKS[name];
    const { option, base, perWork } = check;
    const { untilMs = Infinity } = script;
    this.#base = limits[option] ?? (name === "virtualElapsedMs" && untilMs < Infinity ? Math.max(untilMs, base) : base);
    const isDefault = limits[option] === undefined;
    this.#startsWith = isDefault && untilMs === Infinity && "startsWith" in check ? check.startsWith : this.#base;
    this.#perWork = isDefault ? perWork : 0;
    this.#most = isDefault && "most" in check ? check.most : Infinity;
    this.least = Math.min(this.#most, this.#base, this.#startsWith);
  }

  /** Undefined within the limit. `committedMs` is the time before the batch. */
  check(observed: number, counters: Counters, committedMs: number): FactoryEmulatorExecutionDiagnostic | undefined {
    const { slots, submittedWork, nowMs } = counters;
    const earned = Math.min(this.#base, this.#startsWith + this.#perWork * slots);
    const configured = Math.min(this.#most, earned + this.#perWork * submittedWork);
    if (observed <= configured) return undefined;
    const { kind } = CHECKS[this.name];
    const virtualElapsedMs = kind === "budget-exceeded" ? nowMs : committedMs;
    return {
      kind,
      limit: this.name,
      configured,
      observed,
      virtualTime: timeText(this.script, virtualElapsedMs),
      virtualElapsedMs,
    };
  }
}

const RECENT_TICKS = 200;
const MOST_NAMED = 8;

/** Holds one run to its limits. */
export class LimitWatch {
  readonly limits: Readonly<Record<LimitName, Limit>>;
  /** The time of the last batch that was accepted. */
  committedMs: number;
  /** By station: the tick of its last start, to name the stations of an endless loop. */
  readonly #lastStartTicks: number[];

  constructor(
    given: Limits,
    private readonly model: Model,
    private readonly counters: Counters,
  ) {
    const limits = Object.keys(CHECKS).map((name) => [name, new Limit(name as LimitName, given, model.script)]);
    this.limits = Object.fromEntries(limits);
    this.committedMs = counters.nowMs;
    this.#lastStartTicks = model.net.stations.map(() => -1);
  }

  noteStart({ index }: Station): void {
    this.#lastStartTicks[index] = this.counters.ticks;
  }

  /** @throws FactoryEmulatorExecutionPausedError if `observed` is past the limit. */
  enforce(limit: Limit, observed: number): void {
    if (observed > limit.least) this.#check(limit, observed);
  }

  #check(limit: Limit, observed: number): void {
    const diagnostic = limit.check(observed, this.counters, this.committedMs);
    if (!diagnostic) return;
    const lastTick = ({ index }: Station): number => this.#lastStartTicks[index] ?? -1;
    const named = this.model.net.stations
      .filter((station) => lastTick(station) >= Math.max(0, this.counters.ticks - RECENT_TICKS))
      .sort((a, b) => lastTick(b) - lastTick(a))
      .slice(0, MOST_NAMED)
      .sort((a, b) => a.index - b.index);
    throw new FactoryEmulatorExecutionPausedError(
      diagnostic,
      named.map(({ name }) => name),
    );
  }
}

/** What is wrong with a session's limits, given the caps, or with a stream's. */
export function limitIssues(
  limits: unknown,
  caps?: ResolvedFactoryEmulatorLimits,
): FactoryEmulatorConfigurationDiagnostic[] {
  if (limits === undefined) return [];
  if (!isObject(limits)) return [{ code: "invalid_limit", path: ["limits"], message: "Must be an object." }];
  const names = [...Object.keys(DEFAULT_FACTORY_EMULATOR_LIMITS), ...(caps ? [] : ["maxWorkItems"])];
  // Upstream passes over names that it does not know, so only the stream refuses them.
  return [...new Set([...names, ...(caps ? [] : Object.keys(limits))])].flatMap((name) => {
    const value = limits[name];
    const cap = caps?.[name as keyof ResolvedFactoryEmulatorLimits] ?? Infinity;
    const isInRange = typeof value === "number" && value === Math.floor(value) && value >= 1 && value <= cap;
    if (value === undefined || (isInRange && names.includes(name))) return [];
    const range = caps
      ? `Must be a whole number from 1 to ${cap}.`
      : "Must be a whole number of at least 1, or Infinity.";
    return [
      {
        code: "invalid_limit",
        path: ["limits", name],
        message: names.includes(name) ? range : `Unknown limit.${suggestion(name, names)}`,
      },
    ];
  });
}
