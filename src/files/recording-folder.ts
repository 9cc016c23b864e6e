import { open, readdir, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { compareText } from "../common";
import type { FactoryRecording } from "../events";
import { type Findings, fileProblem, InputError, type Problem } from "./problem";
import { reading } from "./read-text";
import { loadRecording } from "./recording-file";

export interface RecordingFile {
  readonly file: string;
  readonly recording: FactoryRecording;
}

/** The start of every format has one of these. */
const RECORDING_MARK = /"event_?time"|factory-recording\/|agent-factory\.(replay|event)\./i;
const START_BYTES = 1 << 16;

async function startsAsRecording(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    const { buffer } = await handle.read({ buffer: Buffer.alloc(START_BYTES) });
    return RECORDING_MARK.test(buffer.toString());
  } finally {
    await handle.close();
  }
}

/** Undefined for a file that is no recording. A damaged one is an error, since leaving it out would skew a fit. */
async function ifRecording(file: string, load: () => Promise<FactoryRecording>): Promise<FactoryRecording | undefined> {
  if (!(await reading(file, () => stat(file))).isFile()) return undefined;
  try {
    return await load();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const isOther = ["unknown_format", "empty_recording"].includes(error.problems[0]?.code ?? "");
    if (isOther || !(await reading(file, () => startsAsRecording(file)))) return undefined;
    throw error;
  }
}

const startMsOf = ({ recording }: RecordingFile): number =>
  Date.parse(recording.events[0]?.context.eventTime ?? "") || 0;

/** A recording, or a folder's at any depth, the oldest first. Hidden files are passed over. Problems go to `findings`. */
export async function recordingsAt(path: string, findings: Findings): Promise<RecordingFile[]> {
  const onWarning = (warning: Problem): void => findings.warn([warning]);
  const load = (file: string): Promise<FactoryRecording> => loadRecording(file, { onWarning });
  if (!(await reading(path, () => stat(path))).isDirectory()) return [{ file: path, recording: await load(path) }];
  const names = await reading(path, () => readdir(path, { recursive: true }));
  const found: RecordingFile[] = [];
  let damaged = 0;
  for (const name of names.sort(compareText)) {
    if (name.split(sep).some((part) => part.startsWith("."))) continue;
    const file = join(path, name);
    const read = await findings.attempt(async () => ({ recording: await ifRecording(file, () => load(file)) }));
    if (read?.recording) found.push({ file, recording: read.recording });
    if (!read) damaged += 1;
  }
  if (found.length + damaged > 0) return found.sort((a, b) => startMsOf(a) - startMsOf(b));
  throw new InputError([fileProblem(path, "no_recordings", "This folder holds no recording, at any depth.")]);
}
