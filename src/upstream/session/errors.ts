import { describeIssues, type Issue } from "../../common";
import type { FactoryEmulatorScenarioIssue } from "../../model";
import type { FactoryEmulatorSessionState } from "./state";
import type { FactoryEmulatorCommand } from "./status";

export class FactoryEmulatorLifecycleError extends Error {
  override readonly name = "FactoryEmulatorLifecycleError";
  readonly code = "invalid_lifecycle";

  constructor(
    readonly command: FactoryEmulatorCommand | "checkpoint",
    readonly lifecycle: FactoryEmulatorSessionState["lifecycle"],
  ) {
    const mend = {
      "pre-start": "Call start() first.",
      started: "Call reset() first.",
      closed: "Create a new session.",
    }[lifecycle];
    super(`Cannot ${command}: the session is ${lifecycle}. ${mend}`);
  }
}

export class FactoryEmulatorPendingCommandError extends Error {
  override readonly name = "FactoryEmulatorPendingCommandError";
  readonly code = "pending_transaction";

  constructor(
    readonly attemptedCommand: FactoryEmulatorCommand,
    readonly pendingCommand: FactoryEmulatorCommand,
  ) {
    super(
      `Cannot ${attemptedCommand}: ${pendingCommand} has not ended. Await it or, if its sink failed, repeat it with the same arguments or reset().`,
    );
  }
}

export class FactoryEmulatorSubmissionError extends Error {
  override readonly name = "FactoryEmulatorSubmissionError";
  readonly code = "invalid_submission";

  constructor(readonly diagnostics: readonly FactoryEmulatorScenarioIssue[]) {
    super(describeIssues("The submission was refused whole:", diagnostics));
  }
}

/** A move or a decision was refused, and changed nothing. */
export class FactoryEmulatorCommandError extends Error {
  override readonly name = "FactoryEmulatorCommandError";
  readonly code = "invalid_command";

  constructor(readonly diagnostics: readonly Issue[]) {
    super(describeIssues("The command was refused:", diagnostics));
  }
}
