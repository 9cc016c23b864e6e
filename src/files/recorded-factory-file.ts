import { type FactoryRecording, recordedFactory } from "../events";
import { actingSecrets, checkFactory, type FactoryDefinition, lackOfSecrets, noteProvenance } from "../model";
import { type Findings, fileProblem, InputError, type Locate, traceIssues } from "./problem";
import { loadRecording, recordingIn } from "./recording-file";

/** The Factory that a recording carries; undefined if the file is no recording after all. `text` is its content, if that has been read. Throws an `InputError`. */
export async function factoryInRecording(
  file: string,
  text: string | undefined,
  findings: Findings,
): Promise<FactoryDefinition | undefined> {
  const recording = await (text === undefined ? loadRecording(file) : recordingIn(file, text)).catch(
    (error: unknown) => {
      if (error instanceof InputError && error.problems[0]?.code === "unknown_format") return undefined;
      throw error;
    },
  );
  return recording && factoryOfRecording(file, recording, findings);
}

/** The same, for a recording that has been read from `file`. */
export function factoryOfRecording(file: string, recording: FactoryRecording, findings: Findings): FactoryDefinition {
  const recorded = recordedFactory(recording);
  if (!recorded.factory) {
    const message = "This recording holds no Factory: its opening events are missing. Give the Factory's own files.";
    throw new InputError([fileProblem(file, "missing_factory", message)]);
  }
  const { factory, issues, warnings } = checkFactory(recorded.factory);
  const locate: Locate = (path) => ({ file, path: ["factory", ...path] });
  findings.warn(recorded.warnings.map(({ code, message }) => fileProblem(file, code, message)));
  findings.warn(traceIssues(warnings, locate));
  if (!factory) throw new InputError(traceIssues(issues, locate));
  const secrets = actingSecrets(factory);
  if (secrets.length > 0) findings.warn([fileProblem(file, "incomplete_factory", lackOfSecrets(secrets))]);
  noteProvenance(factory, { file, documents: new Map(), locate, spellings: [] });
  return factory;
}
