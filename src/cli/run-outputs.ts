import { statSync } from "node:fs";
import type { RunReport, Summary } from "../analysis";
import { countText } from "../common";
import type { FactoryEvent } from "../events";
import {
  createEventFileSink,
  createRecordingFileSink,
  heapBytes,
  type LoadedInputs,
  MIB,
  MORE_HEAP,
  type OutputTarget,
  ReportFile,
} from "../files";
import { workAssumptions } from "./inputs";
import { isStandardOutput } from "./output-paths";
import { explanationOf } from "./report/explanation";
import { safeText } from "./terminal/safe-text";
import { jsonToStandardOutput, printNotice } from "./terminal/streams";

/** Something that a run writes as it goes, and that appears whole or not at all. */
export interface RunOutput {
  write(events: readonly FactoryEvent[]): Promise<void>;
  finish(report: RunReport): Promise<void>;
  abort(): void;
}

const HEAP_PER_RECORDED_BYTE = 4;

function targetOf(path: string): OutputTarget {
  return isStandardOutput(path) ? jsonToStandardOutput() : path;
}

/** Reading a recording back keeps its events, which can take several times its size. */
function warnIfLarge(path: string): void {
  const size = isStandardOutput(path) ? 0 : (statSync(path, { throwIfNoEntry: false })?.size ?? 0);
  if (size * HEAP_PER_RECORDED_BYTE <= heapBytes()) return;
  const need = `\`view\` and \`fit\` may need more memory to read it. ${MORE_HEAP}`;
  printNotice(`warning: The recording ${safeText(path)} is ${countText(Math.round(size / MIB))} MiB, so ${need}`);
}

/** A run's summary, with what was assumed before it began. */
export function wholeSummary({ summary }: RunReport, inputs: LoadedInputs): Summary {
  return { ...summary, assumptions: [...workAssumptions(inputs), ...summary.assumptions] };
}

export function eventsOutput(path: string): RunOutput {
  const { write, close, abort } = createEventFileSink(targetOf(path));
  return { write, finish: () => close().then(() => warnIfLarge(path)), abort };
}

export function recordingOutput(path: string, { factory, scenario }: LoadedInputs): RunOutput {
  const header = { id: scenario.id ?? factory.name, title: `Emulated run of ${factory.name}`, factory };
  const { write, close, abort } = createRecordingFileSink(targetOf(path), header);
  async function finish({ summary: { status, blocked, unroutable, cost }, snapshot }: RunReport): Promise<void> {
    const hasRunningCost = snapshot.dispatches().some((dispatch) => dispatch.cost);
    await close({ scenario, status, blocked, unroutable, ...(hasRunningCost && cost !== null && { cost }) });
    warnIfLarge(path);
  }
  return { write, finish, abort };
}

export function reportOutput(path: string, inputs: LoadedInputs): RunOutput {
  const { factory, scenario } = inputs;
  const file = new ReportFile(isStandardOutput(path) ? process.stdout : path);
  async function finish(run: RunReport): Promise<void> {
    const totals = wholeSummary(run, inputs);
    const origin = "an emulated run, in virtual time";
    const header = { title: factory.name, origin, factory, scenario, totals, notices: [] };
    const omissions = await file.close({ ...header, ...explanationOf(run) });
    for (const omission of omissions) printNotice(`warning: ${omission}`);
  }
  return { write: async (events) => file.add(events), finish, abort: () => file.abort() };
}
