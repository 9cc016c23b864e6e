import type { FactoryEmulatorConfigurationDiagnostic } from "../../common/configuration-error";
import { contentHash } from "../../common/hash";
import { quote } from "../../common/issue";
import { deepFreeze, isObject, readJson, sortKeys } from "../../common/json";
import type { Commit } from "../ledger/commit";
import type { StoredState } from "../ledger/rows";
import type { Model } from "../model";
import { decodeState, encodeState } from "./codec";
import type { StateV1 } from "./v1";

const VERSION = 1;
const VERSION_PREFIX = "factory-emulator-checkpoint/v";

/** A run at one Step, as inert JSON. */
export interface Checkpoint {
  readonly schemaVersion: string;
  /** Content hashes of the inputs, which must be given again to resume. */
  readonly factoryHash: string;
  readonly scenarioHash: string;
  readonly virtualElapsedMs: number;
  /** Of everything else here, to show damage. */
  readonly checksum: string;
  /** Private. */
  readonly state: unknown;
}

export function checkpointOf({ hashes }: Model, commit: Commit): Checkpoint {
  const body = sortKeys({
    schemaVersion: VERSION_PREFIX + VERSION,
    factoryHash: hashes.factory,
    scenarioHash: hashes.scenario,
    virtualElapsedMs: commit.head.nowMs,
    state: encodeState(commit.state()),
  });
  return { ...body, checksum: contentHash(body) };
}

export interface CheckpointReading {
  readonly state?: StoredState;
  readonly issues: FactoryEmulatorConfigurationDiagnostic[];
}

export function readCheckpoint(input: unknown, model: Model): CheckpointReading {
  const refuse = (code: string, key: string | undefined, message: string): CheckpointReading => ({
    issues: [{ code, path: key ? ["from", key] : ["from"], message }],
  });
  const { json } = readJson(input);
  if (!isObject(json) || !String(json.schemaVersion).startsWith(VERSION_PREFIX)) {
    return refuse(
      "invalid_checkpoint",
      undefined,
      "This is not a checkpoint. Pass what checkpoint() returned, or its parsed JSON.",
    );
  }
  const { checksum, ...body } = json;
  if (body.schemaVersion !== VERSION_PREFIX + VERSION) {
    const message = `${quote(body.schemaVersion)} is newer than this release knows. Upgrade factory-emulator.`;
    return refuse("unsupported_checkpoint_version", "schemaVersion", message);
  }
  if (checksum !== contentHash(body))
    return refuse("damaged_checkpoint", "checksum", "The checkpoint was changed or damaged after it was taken.");
  const issues = (["factory", "scenario"] as const).flatMap((name) =>
    body[`${name}Hash`] === model.hashes[name]
      ? []
      : refuse(
          "checkpoint_mismatch",
          `${name}Hash`,
          `The checkpoint was taken with another ${name === "factory" ? "Factory" : name}.`,
        ).issues,
  );
  return issues.length > 0
    ? { issues }
    : { state: deepFreeze(decodeState(body.state as StateV1, body.virtualElapsedMs as number)), issues };
}
