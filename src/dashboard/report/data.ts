import type { FactoryDefinition, FactoryEvent, FactoryRecording, ScenarioV2 } from "../..";
import type { Totals } from "../panels/totals";

/** What src/files/report/report-file.ts puts into the page. Both fields hold JSON, gzipped and in base 64. */
export interface ReportData {
  readonly mode: "report";
  readonly header: string;
  /** Each is a list of batches. */
  readonly chunks: readonly string[];
}

/** As in src/files/report/explanation.ts. */
export interface Section {
  readonly heading?: string;
  readonly tone: string;
  readonly passages: readonly { readonly kind: string; readonly text: string; readonly workId?: string }[];
}

/** All that the first screen needs, so that it does not wait for the events. */
export interface ReportHeader {
  readonly title: string;
  readonly origin: string;
  readonly factory?: FactoryDefinition;
  /** Given only if running the Factory under it gives these very events. */
  readonly scenario?: ScenarioV2;
  readonly totals: Totals;
  readonly notices: readonly string[];
  readonly explanation: readonly Section[];
  readonly stranded: readonly string[];
  /** False if the later events were left out. */
  readonly isWhole: boolean;
}

export function unpack<Value>(packed: string): Promise<Value> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** A chunk at a time, so that the page stays alive. */
export async function readRecording(
  { chunks }: ReportData,
  { title, factory, scenario, totals, isWhole }: ReportHeader,
  onProgress: (share: number) => void,
): Promise<Partial<FactoryRecording> & Pick<FactoryRecording, "events">> {
  const events: FactoryEvent[] = [];
  for (const [index, chunk] of chunks.entries()) {
    await new Promise((resume) => setTimeout(resume));
    for (const event of (await unpack<FactoryEvent[][]>(chunk)).flat()) events.push(event);
    onProgress((index + 1) / chunks.length);
  }
  const { status, blocked, unroutable } = totals;
  // The player makes do with what is known of these.
  const emulator = { scenario, ...(isWhole && { status, blocked, unroutable }) } as FactoryRecording["emulator"];
  return { title, factory, events, emulator };
}
