import { hostedOrder, type Policy, policyWithId } from "../../../schedulers";
import {
  contentHash,
  deepFreeze,
  type FactoryEmulatorConfigurationDiagnostic,
  isObject,
  type JsonObject,
  known,
  MAX_NESTING,
  type Path,
  quote,
  readJson,
  sortKeys,
} from "../../common";
import { idHashOf, type Model, traceRedactor } from "../../model";
import type { Commit } from "../ledger/commit";
import type { RunState } from "../ledger/rows";
import { OWN_POLICY, scenarioPolicy } from "../policy-id";
import { openRun } from "../run";
import { Flaw, need } from "./checks";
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
  /** The policy that the run goes on under, if that is not the scenario's. */
  readonly policy?: string;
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

export function writeCheckpoint({ hashes, ids }: Model, commit: Commit): Checkpoint {
  return sealed({
    schemaVersion: VERSION_PREFIX + VERSION,
    factoryHash: hashes.factory,
    scenarioHash: hashes.scenario,
    ...(ids.hash !== contentHash(hashes) && { idHash: ids.hash }),
    ...(commit.policyId !== undefined && { policy: commit.policyId }),
    virtualElapsedMs: commit.counters.nowMs,
    state: encodeState(commit.state()),
  });
}

export interface CheckpointReading {
  readonly state?: RunState;
  readonly issues: FactoryEmulatorConfigurationDiagnostic[];
}

/** Why a run cannot go on from a checkpoint under `given`, if it cannot. */
function policyProblem(stored: string, given: Policy | undefined): string | undefined {
  if (given && (given.id ?? OWN_POLICY) !== stored)
    return `The checkpoint was taken under another policy: ${quote(stored)}.`;
  if (given || policyWithId(stored)) return undefined;
  return "The checkpoint was taken under a policy of your own. Pass it again, as the `policy` of `emulate`.";
}

/** `model` must have been read with this checkpoint as its `from`. */
export function readCheckpoint(input: unknown, model: Model, policy?: Policy): CheckpointReading {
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
  const policyId = body.policy === undefined ? undefined : String(body.policy);
  const problem = policyProblem(policyId ?? known(scenarioPolicy(model).id), policy);
  if (problem) return refuse("checkpoint_mismatch", ["policy"], problem);
  try {
    validateBody(body, model);
    need(idHashOf(body) === model.ids.hash, "be 16 hex digits", "idHash");
    const stored = traceRedactor(model.net.factory)(body.state as StateV1);
    const state = deepFreeze({ ...decodeState(stored, body.virtualElapsedMs as number), policyId });
    // The cascade and the breaker act within a failure's own batch, so a true checkpoint leaves them nothing to do.
    need(openRun(model, { from: state, policy: hostedOrder }).wasSettled, "not hold Work that should have failed");
    return { state, issues };
  } catch (error) {
    if (!(error instanceof Flaw)) throw error;
    return refuse("damaged_checkpoint", error.path, `The checkpoint is damaged. ${error.message}`);
  }
}
