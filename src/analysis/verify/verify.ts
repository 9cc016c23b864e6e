import { type FactoryRecording, isEmulated, readRecording } from "../../events";
import type { FactoryInput } from "../../model";
import { factoryFor } from "../../run";
import type { Allowance, DispatchDifference } from "./comparison";
import { type History, historyOf } from "./history";
import { modelFor } from "./inputs";
import { Rerun } from "./rerun";

export type { DispatchDifference };

export interface VerifyOptions {
  /** Default: the recording's. */
  factory?: FactoryInput | undefined;
  /** Called as each recorded dispatch is reached. */
  onProgress?: ((progress: { reached: number; dispatches: number }) => void) | undefined;
}

export interface VerifyResult {
  /** In the recording, logical moves and those that still ran at its end included. */
  readonly dispatches: number;
  /** Those that the emulator starts too, with the same Work and in time, and whose Work goes to the same places. */
  readonly matched: number;
  readonly recordedMs: number;
  readonly emulatedMs: number;
  /** How much later than the emulator the recording may start a dispatch. 0 for the emulator's own recordings. */
  readonly latencyMs: number;
  /** The earliest first. It also has the dispatches that only the emulator starts. */
  readonly differences: readonly DispatchDifference[];
}

const LEAST_LATENCY_MS = 1_000;
const LATENCY_SHARE = 0.02;
/** Hosted stamps events as it writes them, so what it did in one instant may lie a few milliseconds apart. */
const STAMPING_MS = 5;

function hostedAllowance({ dispatches }: History): Allowance {
  const spansMs = dispatches.flatMap(({ startMs, end }) => (end ? end.atMs - startMs : [])).sort((a, b) => a - b);
  const medianMs = spansMs[spansMs.length >> 1] ?? 0;
  return { earlyMs: Math.max(LEAST_LATENCY_MS, Math.round(medianMs * LATENCY_SHARE)), lateMs: STAMPING_MS };
}

/**
 * Runs a recording's own submissions, outcomes and durations through the kernel, and compares each dispatch.
 * @throws FactoryEmulatorConfigurationError for a bad or missing Factory, and FactoryRecordingError for what is no recording.
 */
export function verify(given: FactoryRecording, options: VerifyOptions = {}): VerifyResult {
  const recording = readRecording(given);
  const history = historyOf(recording);
  const model = modelFor(recording, factoryFor(recording, options.factory), history);
  const isHosted = !isEmulated(recording);
  const allowance = isHosted ? hostedAllowance(history) : { earlyMs: 0, lateMs: 0 };
  const rerun = new Rerun(model, history, allowance, isHosted || model.scenario.policy === "shuffled-ties");
  rerun.run((reached) => options.onProgress?.({ reached, dispatches: history.dispatches.length }));
  const { matched, differences } = rerun.comparison.read();
  const { dispatches, happenings, lengthMs } = history;
  // A run may stay open after its last Work, until its horizon or its host ends it.
  const endsEarly = rerun.lastActiveMs + allowance.earlyMs < (happenings.at(-1)?.atMs ?? 0);
  return {
    dispatches: dispatches.length,
    matched,
    recordedMs: lengthMs,
    emulatedMs: endsEarly ? rerun.lastActiveMs : Math.max(rerun.lastActiveMs, lengthMs),
    latencyMs: allowance.earlyMs,
    differences,
  };
}
