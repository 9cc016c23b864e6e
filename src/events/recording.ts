import type { FactoryDefinition, Scenario } from "../model";
import type { FactoryEvent } from "./event";

export const RECORDING_SCHEMA_VERSION = "factory-recording/v1";

/** Work that could not move when the recording ended. A later release may write reasons that this one lacks. */
export interface RecordedObstacle {
  readonly workId: string;
  readonly name: string;
  readonly workType: string;
  readonly state: string;
  readonly reason: string;
  readonly detail: string;
}

/** A run's events, and what a viewer needs to show them. */
export interface FactoryRecording {
  readonly schemaVersion: typeof RECORDING_SCHEMA_VERSION;
  readonly id: string;
  readonly title: string;
  readonly summary?: string;
  /** May be left out where an event carries the Factory. */
  readonly factory?: FactoryDefinition;
  readonly events: readonly FactoryEvent[];
  /** The emulator's addition to the format, since events alone don't say why Work waits. */
  readonly emulator?: {
    readonly scenario: Scenario;
    /** The status of the run's last Step. */
    readonly status: string;
    readonly blocked: readonly RecordedObstacle[];
    readonly unroutable: readonly RecordedObstacle[];
    /** The run's total, where dispatches that still ran are part of it. */
    readonly cost?: number;
  };
}

export type RecordingHeader = Omit<FactoryRecording, "events">;
