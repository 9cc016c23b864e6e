import { of } from "rxjs";
import {
  contentHash,
  deepFreeze,
  type FactoryEmulatorConfigurationDiagnostic,
  isObject,
  type JsonObject,
  MAX_NESTING,
  type Path,
  quote,
  readJson,
  sortKeys,
} from "../../common";
import { idHashOf, type Model, traceRedactor } from "../../model";
import { Kernel } from "../kernel";
import type { Commit } from "../ledger/commit";
import type { StoredState } from "../ledger/rows";
import { pipeline } from "../pipeline";
import { checkUnder, Flaw, need } from "./checks";
import { decodeState, encodeState } from "./codec";
import type { StateV1 } from "./v1";
import { validateBody } from "./validate";

const VERSION = 1;
const VERSION_PREFIX = "factory-emulator-checkpoint/v";
const ANY_VERSION = new RegExp(`^${VERSION_PREFIX}[1-9]\\d*$`);
/** A payload lies deeper here than in the submission that brought it. */
const MOST_NESTED = MAX_NESTING + 8;

/** A run at one Step, as inert JSON. */
export interface Checkpoint {
  readonly schemaVersion: string;
  /** Content hashes of the inputs, which must be given again to resume. */
  readonly factoryHash: string;
  readonly scenarioHash: string;
  /** What the run's ids are made from, if it began in a release that hashed its inputs otherwise. */
  readonly idHash?: string;
  readonly virtualElapsedMs: number;
  /** Of everything else here, to show damage. */
  readonly checksum: string;
  /** Private. */
  readonly state: unknown;
}

/** With the checksum that fits it. */
export function sealed({ checksum: _, ...parts }: Omit<Checkpoint, "checksum"> & { checksum?: string }): Checkpoint {
  const body = sortKeys(parts, MOST_NESTED);
  return { ...body, checksum: contentHash(body) };
}

export function checkpointOf({ hashes, ids }: Model, commit: Commit): Checkpoint {
  return sealed({
    schemaVersion: VERSION_PREFIX + VERSION,
    factoryHash: hashes.factory,
    scenarioHash: hashes.scenario,
    ...(ids.hash !== contentHash(hashes) && { idHash: ids.hash }),
    virtualElapsedMs: commit.head.nowMs,
    state: encodeState(commit.state()),
  });
}

export interface CheckpointReading {
  readonly state?: StoredState;
  /** Rebuilt from the state, with the board committed. */
  readonly kernel?: Kernel;
  readonly issues: FactoryEmulatorConfigurationDiagnostic[];
}

/** A failure's cascade and the breaker act within its own batch, so a true checkpoint leaves them nothing to do. */
function settledKernel(model: Model, state: StoredState): Kernel {
  const kernel = new Kernel(model, {}, state);
  let isSettled = false;
  of({ type: "resume", atMs: state.head.nowMs } as const)
    .pipe(pipeline(kernel))
    .subscribe(({ events }) => {
      isSettled = events.length === 0;
    });
  need(isSettled, "not hold Work that should have failed");
  return kernel;
}

/** `model` must have been read with this checkpoint as its `from`. */
export function readCheckpoint(input: unknown, model: Model): CheckpointReading {
  const refuse = (code: string, path: Path, message: string): CheckpointReading => ({
    issues: [{ code, path: ["from", ...path], message }],
  });
  const { json } = readJson(input, MOST_NESTED);
  const version = isObject(json) && json.schemaVersion;
  if (typeof version !== "string" || !ANY_VERSION.test(version)) {
    return refuse(
      "invalid_checkpoint",
      [],
      "This is not a checkpoint. Pass what checkpoint() returned, or its parsed JSON.",
    );
  }
  if (version !== VERSION_PREFIX + VERSION) {
    const message = `${quote(version)} is newer than this release knows. Upgrade factory-emulator.`;
    return refuse("unsupported_checkpoint_version", ["schemaVersion"], message);
  }
  const { checksum, ...body } = json as JsonObject;
  if (checksum !== contentHash(body))
    return refuse("damaged_checkpoint", ["checksum"], "The checkpoint was changed or damaged after it was taken.");
  const issues = (["factory", "scenario"] as const).flatMap((name) =>
    model.wasHashedAs(name, body[`${name}Hash`])
      ? []
      : refuse(
          "checkpoint_mismatch",
          [`${name}Hash`],
          `The checkpoint was taken with another ${name === "factory" ? "Factory" : name}.`,
        ).issues,
  );
  if (issues.length > 0) return { issues };
  try {
    validateBody(body, model);
    checkUnder("idHash", () => need(idHashOf(body) === model.ids.hash, "be 16 hex digits"), undefined);
    const stored = traceRedactor(model.net.factory)(body.state as StateV1);
    const state = deepFreeze(decodeState(stored, body.virtualElapsedMs as number));
    return { state, kernel: settledKernel(model, state), issues };
  } catch (error) {
    if (!(error instanceof Flaw)) throw error;
    return refuse("damaged_checkpoint", error.path, `The checkpoint is damaged. ${error.message}`);
  }
}
