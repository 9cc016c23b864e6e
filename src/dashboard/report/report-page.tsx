import type { ReactNode } from "react";
import { BehaviorSubject, filter, firstValueFrom } from "rxjs";
import { createPlayer, type Player } from "../../entries/state";
import { messageOf, PlayerControls, seek, speedsWith, useValue } from "../../react";
import { Dashboard, Splash, Views } from "../dashboard";
import { endingOf, Masthead, Notices, Tiles } from "../panels/header";
import { Contained, followWork } from "../panels/panel";
import { SummaryPanel } from "../panels/summary";
import { type ReportData, type ReportHeader, readRecording, unpack } from "./data";
import { Explanation } from "./explanation";

/** How far the report is read. */
interface Opening {
  readonly header?: ReportHeader;
  readonly share: number;
  readonly run?: { readonly player: Player; readonly stranded: ReadonlySet<string> };
  readonly failure?: string;
}

const TYPICAL_PLAY_MS = 60_000;
const [TICK_MS, REDUCED_MOTION_TICK_MS] = [33, 1_000];

async function open(data: ReportData, update: (change: Partial<Opening>) => void): Promise<void> {
  const header = await unpack<ReportHeader>(data.header);
  update({ header });
  const recording = await readRecording(data, header, (share) => update({ share: share / 2 }));
  const speeds = speedsWith(1);
  const player = createPlayer({
    recording,
    speed: speeds.find((speed) => header.totals.virtualElapsedMs / speed <= TYPICAL_PLAY_MS) ?? speeds.at(-1),
    tickMs: matchMedia("(prefers-reduced-motion: reduce)").matches ? REDUCED_MOTION_TICK_MS : TICK_MS,
  });
  await firstValueFrom(
    player.history$.pipe(
      filter(({ progress }) => {
        update({ share: (1 + progress) / 2 });
        return progress === 1 || player.status$.getValue().phase === "error";
      }),
    ),
  );
  await player.seek(Infinity);
  update({ run: { player, stranded: new Set(header.isWhole ? header.stranded : []) } });
}

function Report({ opening$ }: { opening$: BehaviorSubject<Opening> }): ReactNode {
  const { header, share, run, failure } = useValue(opening$);
  const trouble = failure && `This report cannot be read: ${failure}`;
  if (!header) return <Splash>{trouble ?? "Opening the run…"}</Splash>;

  const { title, origin, totals, explanation } = header;
  const follow = (workId: string): void => {
    if (!run) return;
    seek(run.player, Infinity);
    followWork(run.player, workId);
  };
  return (
    <Dashboard>
      <Masthead title={title} origin={origin} badge={endingOf(totals)} />
      <Explanation sections={explanation.filter(({ tone }) => tone === "bad")} onFollow={follow} />
      <Tiles totals={totals} />
      <Notices notices={header.notices} />
      <Explanation sections={explanation.filter(({ tone }) => tone !== "bad")} onFollow={follow} />
      {run ? (
        <>
          <div className="sticky">
            <PlayerControls player={run.player} />
          </div>
          <Views {...run} />
        </>
      ) : (
        <p className={trouble ? "notice bad" : "card muted"}>
          {trouble ?? (
            <label>
              Reading the events <progress value={share} />
            </label>
          )}
        </p>
      )}
      <Contained name="summary">
        <SummaryPanel totals={totals} />
      </Contained>
    </Dashboard>
  );
}

/** What went wrong and the summary at once, and the views when the events are read. */
export function reportPage(data: ReportData): ReactNode {
  const opening$ = new BehaviorSubject<Opening>({ share: 0 });
  const update = (change: Partial<Opening>): void => opening$.next({ ...opening$.value, ...change });
  open(data, update).catch((error) => update({ failure: messageOf(error) }));
  return <Report opening$={opening$} />;
}
