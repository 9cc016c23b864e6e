import type { RunReport } from "../../analysis/summary/summarise-run";
import type { FactoryEvent } from "../../events/event";
import type { LoadedInputs } from "../files/inputs";
import type { OutputTarget } from "../files/output";
import { createEventFileSink, createRecordingFileSink } from "../files/sinks";
import { isStandardOutput } from "./output-paths";
import { jsonToStandardOutput } from "./terminal/streams";

/** Something that a run writes as it goes, and that appears whole or not at all. */
export interface RunOutput {
  write(events: readonly FactoryEvent[]): Promise<void>;
  finish(report: RunReport): Promise<void>;
  abort(): void;
}

function targetOf(path: string): OutputTarget {
  return isStandardOutput(path) ? jsonToStandardOutput() : path;
}

export function eventsOutput(path: string): RunOutput {
  const { write, close, abort } = createEventFileSink(targetOf(path));
  return { write, finish: () => close(), abort };
}

export function recordingOutput(path: string, { factory, scenario }: LoadedInputs): RunOutput {
  const header = { id: scenario.id ?? factory.name, title: `Emulated run of ${factory.name}`, factory };
  const { write, close, abort } = createRecordingFileSink(targetOf(path), header);
  const finish = ({ summary: { status, blocked, unroutable } }: RunReport): Promise<void> =>
    close({ scenario, status, blocked, unroutable });
  return { write, finish, abort };
}
