import { type FactoryEmulatorConfigurationDiagnostic, FactoryEmulatorConfigurationError, isObject } from "../../common";
import type { FactoryEventSink } from "../../events";
import {
  type Checkpoint,
  DEFAULT_FACTORY_EMULATOR_LIMITS,
  FACTORY_EMULATOR_LIMIT_HARD_CAPS,
  type FactoryEmulatorLimits,
  limitIssues,
  type ResolvedFactoryEmulatorLimits,
  type RunState,
  readCheckpoint,
} from "../../kernel";
import { type FactoryInput, type Model, readModel, type Scenario } from "../../model";

export interface FactoryEmulatorSessionOptions {
  factory: FactoryInput;
  scenario: Scenario;
  sink: FactoryEventSink;
  limits?: FactoryEmulatorLimits | undefined;
  /** Awaited after every `maxSynchronousBatches` batches of one advance. */
  yieldControl?: (() => unknown) | undefined;
  /** Makes `start()` go on from a checkpoint, writing nothing, and `reset()` come back to it. */
  from?: Checkpoint | undefined;
}

export interface Settings extends Pick<FactoryEmulatorSessionOptions, "sink" | "yieldControl"> {
  readonly model: Model;
  readonly limits: ResolvedFactoryEmulatorLimits;
  readonly stored: RunState | undefined;
}

/** Upstream reports only the first of these that fails: the Factory's name, the scenario, the Factory. */
function readInputs(
  factory: unknown,
  scenario: unknown,
  from: unknown,
): { model?: Model; issues: FactoryEmulatorConfigurationDiagnostic[] } {
  if (!isObject(factory) || typeof factory.name !== "string" || factory.name.trim() === "") {
    return {
      issues: [{ code: "invalid_factory", path: ["factory"], message: "A Factory must be an object with a name." }],
    };
  }
  const { model, factoryIssues, scenarioIssues } = readModel(factory, scenario, from);
  return {
    model,
    issues:
      scenarioIssues.length > 0
        ? [...scenarioIssues]
        : factoryIssues.map((issue) => ({ ...issue, code: "incompatible_factory" })),
  };
}

/** @throws FactoryEmulatorConfigurationError */
export function readSettings(options: FactoryEmulatorSessionOptions): Settings {
  const { factory, scenario, sink, limits, yieldControl, from } = { ...options };
  const { model, issues } = readInputs(factory, scenario, from);
  if (typeof sink?.write !== "function")
    issues.push({ code: "invalid_sink", path: ["sink"], message: "Must have a write function." });
  if (yieldControl !== undefined && typeof yieldControl !== "function") {
    issues.push({ code: "invalid_yield_control", path: ["yieldControl"], message: "Must be a function." });
  }
  const resumed = model && from !== undefined ? readCheckpoint(from, model) : undefined;
  issues.push(...limitIssues(limits ?? undefined, FACTORY_EMULATOR_LIMIT_HARD_CAPS), ...(resumed?.issues ?? []));
  if (!model || issues.length > 0) throw new FactoryEmulatorConfigurationError(issues);
  const resolved = { ...DEFAULT_FACTORY_EMULATOR_LIMITS };
  for (const name of Object.keys(resolved) as (keyof typeof resolved)[])
    resolved[name] = limits?.[name] ?? resolved[name];
  return { model, sink, yieldControl, limits: resolved, stored: resumed?.state };
}
