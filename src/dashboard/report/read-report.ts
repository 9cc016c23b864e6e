import { catchError, concat, EMPTY, filter, map, type Observable, of, take, timer, toArray } from "rxjs";
import { emulate, type FactoryDefinition, type FactoryEvent, type ScenarioV2, type Snapshot } from "../..";
import { RunHistory } from "../model/history";
import { type Run, reasonsOf, type Totals } from "../model/run";
import { numberText } from "../shared/format";

/** What src/files/report/report-file.ts puts into the page. Both fields hold JSON, gzipped and in base 64. */
export interface ReportData {
  readonly mode: "report";
  readonly header: string;
  /** Each is a list of batches. */
  readonly chunks: readonly string[];
}

interface ReportHeader {
  readonly title: string;
  readonly origin: string;
  readonly factory?: FactoryDefinition;
  /** Given only if running the Factory under it gives these very events. */
  readonly scenario?: ScenarioV2;
  /** A sensitive argument acts on the run. The page does not have it, and so cannot run the Factory again. */
  readonly needsSecrets: boolean;
  readonly totals: Totals;
  readonly notices: readonly string[];
  /** False if the later events were left out. */
  readonly isWhole: boolean;
  readonly hasAllReasons: boolean;
}

/** Explaining a moment takes time in proportion to the board, which past this size would make scrubbing jerk. */
const MAX_EXPLAINED_WORK = 5_000;
const BATCHES_BETWEEN_PAINTS = 500;

const NOT_RECORDED = "This recording does not say why Work waits: events alone don't tell.";
const SOME_LEFT_OUT = "The report has no room for why all of this Work waits.";
const ONLY_AT_THE_END = "Why Work waits is known only at the end of this run.";
const NEEDS_SECRETS = `${ONLY_AT_THE_END} It depends on a sensitive argument, which this report does not hold.`;
const TOO_LARGE = `Past ${numberText(MAX_EXPLAINED_WORK)} Work, why each waits is known only at the end of the run.`;

function unpack<Value>(packed: string): Promise<Value> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Events do not say why Work waits, but the kernel does: so the page runs it again, and keeps a snapshot a frame. */
function snapshotsOf(factory: FactoryDefinition, scenario: ScenarioV2, frames: number): Observable<Snapshot[]> {
  let batches = 0;
  const letPagePaint = (): Observable<0> | undefined =>
    batches++ % BATCHES_BETWEEN_PAINTS === 0 ? timer(0) : undefined;
  return emulate({ factory, scenario, sink: letPagePaint }).pipe(
    filter(({ events }) => events.length > 0),
    take(frames),
    map(({ snapshot }) => snapshot),
    // It was run under a raised limit. The frames up to here are still explained.
    catchError(() => EMPTY),
    toArray(),
  );
}

function reasonsAtTheEnd(
  { totals, isWhole, hasAllReasons, needsSecrets }: ReportHeader,
  history: RunHistory,
): Run["reasonsAt"] {
  const { blocked } = totals;
  const frame = isWhole ? history.boards.length - 1 : undefined;
  const caveat = hasAllReasons ? undefined : SOME_LEFT_OUT;
  const why = needsSecrets ? NEEDS_SECRETS : history.works.size > MAX_EXPLAINED_WORK ? TOO_LARGE : ONLY_AT_THE_END;
  const unknown = reasonsOf([], blocked ? why : NOT_RECORDED);
  return (shown) => (blocked && shown === frame ? reasonsOf(blocked, caveat) : unknown);
}

/** Reads the page's own data, a chunk at a time so that the page stays alive. The run comes again once explained. */
export async function readReport(data: ReportData, onProgress: (share: number) => void): Promise<Observable<Run>> {
  const header = await unpack<ReportHeader>(data.header);
  const { factory, scenario, isWhole } = header;
  const history = new RunHistory(factory);
  for (const [index, chunk] of data.chunks.entries()) {
    for (const batch of await unpack<FactoryEvent[][]>(chunk)) history.add(batch);
    onProgress((index + 1) / data.chunks.length);
    await new Promise((resume) => setTimeout(resume));
  }

  const lastFrame = history.boards.length - 1;
  const run: Run = {
    ...header,
    history,
    lastFrame,
    endMs: isWhole ? header.totals.virtualElapsedMs : history.timeOf(lastFrame),
    parked: scenario?.parked ?? [],
    reasonsAt: reasonsAtTheEnd(header, history),
  };
  if (!factory || !scenario || header.needsSecrets || history.works.size > MAX_EXPLAINED_WORK) return of(run);

  const explained = (snapshots: readonly Snapshot[]): Run => ({
    ...run,
    reasonsAt(frame) {
      const blocked = snapshots[frame]?.blocked();
      return blocked ? reasonsOf(blocked) : run.reasonsAt(frame);
    },
  });
  return concat(of(run), snapshotsOf(factory, scenario, lastFrame + 1).pipe(map(explained)));
}
