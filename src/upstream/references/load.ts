import basicExecution from "../../../fixtures/references/basic-execution.json";
import dependsOnRelease from "../../../fixtures/references/depends-on-release.json";
import dependsOnTerminalFailure from "../../../fixtures/references/depends-on-terminal-failure.json";
import logicalMoves from "../../../fixtures/references/logical-moves.json";
import multiInputOutput from "../../../fixtures/references/multi-input-output.json";
import parallelDispatch from "../../../fixtures/references/parallel-dispatch.json";
import propagation from "../../../fixtures/references/propagation.json";
import repeaters from "../../../fixtures/references/repeaters.json";
import resourceContention from "../../../fixtures/references/resource-contention.json";
import routing from "../../../fixtures/references/routing.json";
import simultaneousCompletion from "../../../fixtures/references/simultaneous-completion.json";
import { describeIssues, quote } from "../../common";
import { safeParseFactoryEmulatorRuntimeReference } from "./parse";
import type { FactoryEmulatorRuntimeReference } from "./reference";

const BUNDLED: readonly { id: string }[] = [
  basicExecution,
  repeaters,
  routing,
  logicalMoves,
  multiInputOutput,
  propagation,
  parallelDispatch,
  simultaneousCompletion,
  resourceContention,
  dependsOnRelease,
  dependsOnTerminalFailure,
];

/** Fresh, checked copies of the references that ship with the package. Reads no file, so it works in a browser. */
export function loadFactoryEmulatorRuntimeReferences(): FactoryEmulatorRuntimeReference[] {
  return BUNDLED.map((reference) => {
    const parsed = safeParseFactoryEmulatorRuntimeReference(reference);
    if (parsed.success) return parsed.data;
    throw new Error(describeIssues(`The bundled reference ${quote(reference.id)} is not valid:`, parsed.issues));
  });
}
