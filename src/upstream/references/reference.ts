import type { FactoryEventType } from "../../events";
import type { FactoryDefinition, FactoryEmulatorScenario } from "../../model";

export const FACTORY_EMULATOR_RUNTIME_REFERENCE_SCHEMA_VERSION = "factory-emulator-runtime-reference/v1";

/** In the order in which they are compared. */
export const SURFACES = [
  "dispatchChoices",
  "consumedWork",
  "outcomes",
  "routes",
  "terminalStates",
  "replayProjection",
] as const satisfies readonly (keyof FactoryEmulatorRuntimeReferenceSemantics)[];

export interface FactoryEmulatorRuntimeReferenceProvenance {
  readonly kind: "public-behavior" | "public-documentation" | "public-recording";
  readonly source: string;
}

/** What one batch means, free of ids. Each list is sorted and keeps repeats. */
export interface FactoryEmulatorRuntimeReferenceSemantics {
  /** `workstation:input,input` for each running dispatch, however old. */
  readonly dispatchChoices: readonly string[];
  /** The first `submissionId` of each Work that the batch's responses consumed. */
  readonly consumedWork: readonly string[];
  /** The outcome of each response. */
  readonly outcomes: readonly string[];
  /** `type:state:payload` for each output, the payload as JSON or `undefined`. */
  readonly routes: readonly string[];
  /** `type:state` for each entry of the session that is in a TERMINAL or FAILED state. */
  readonly terminalStates: readonly string[];
  /** `name:type:state` for each Work submitted so far. */
  readonly replayProjection: readonly string[];
}

/** One batch of a receipt. `start` shows two where the sink gets one, so this is not an event's `context.tick`. */
export interface FactoryEmulatorRuntimeReferenceTick {
  readonly logicalTick: number;
  readonly eventKinds: readonly FactoryEventType[];
  readonly semantics: FactoryEmulatorRuntimeReferenceSemantics;
}

/** A Factory, a scenario, and what a run of them must show, batch by batch. */
export interface FactoryEmulatorRuntimeReference {
  readonly schemaVersion: typeof FACTORY_EMULATOR_RUNTIME_REFERENCE_SCHEMA_VERSION;
  readonly id: string;
  readonly title: string;
  readonly provenance: FactoryEmulatorRuntimeReferenceProvenance;
  readonly factory: FactoryDefinition;
  readonly scenario: FactoryEmulatorScenario;
  readonly ticks: readonly FactoryEmulatorRuntimeReferenceTick[];
  readonly orderedEventKinds: readonly FactoryEventType[];
}
