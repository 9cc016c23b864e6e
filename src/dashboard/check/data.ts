import type { FactoryRecording } from "../..";
import type { CheckResult, Finding } from "../../entries/analysis";

export type Recording = Pick<FactoryRecording, "factory" | "events"> & {
  readonly emulator: Partial<NonNullable<FactoryRecording["emulator"]>>;
};

export interface ShownFinding extends Omit<Finding, "scenario"> {
  /** Why it is waived, if it is. */
  readonly reason?: string;
  /** Its counterexample. */
  readonly run?: { readonly recording: Recording; readonly stranded: readonly string[]; readonly endMs: number };
}

/** What src/cli/check/page.ts puts into the page. */
export interface CheckPage {
  readonly name: string;
  readonly proof: CheckResult["proof"];
  readonly verdict: string;
  readonly findings: readonly ShownFinding[];
  /** The Factory with no Work, for a finding that has no counterexample. */
  readonly idle: Recording;
}
