import { describeIssues, type Issue } from "./issue";

export interface FactoryEmulatorConfigurationDiagnostic extends Issue {
  readonly category?: "structure" | "semantic";
}

/** Every problem with the inputs of a run. Nothing has been written when it is thrown. */
export class FactoryEmulatorConfigurationError extends Error {
  override readonly name = "FactoryEmulatorConfigurationError";
  readonly code = "invalid_configuration";

  constructor(readonly diagnostics: readonly FactoryEmulatorConfigurationDiagnostic[]) {
    super(describeIssues("The emulator cannot run with these inputs:", diagnostics));
  }
}
