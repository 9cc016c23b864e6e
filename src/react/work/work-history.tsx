import type { ReactNode, Ref } from "react";
import type { History, WorkMove } from "../../entries/state";
import { ErrorText } from "../common/error-text";
import { clockText, counted, durationText, placeName } from "../common/format";
import { outcomeText, remarkOf } from "../common/outcomes";
import type { ViewProps } from "../common/view";
import { seek } from "../controls/transport";
import { type Moment, nameIn, type Phase, reasonText, workRow } from "./rows";

interface WorkHistoryProps extends ViewProps {
  readonly ref: Ref<HTMLElement>;
  readonly moment: Moment;
  readonly workId: string;
  onClose(): void;
}

const TONES: Partial<Record<Phase, string>> = {
  stranded: "fe-bad",
  unroutable: "fe-bad",
  running: "fe-busy",
  waiting: "fe-warn",
  done: "fe-good",
  failed: "fe-bad",
};
/** Work that a schedule visits for months has thousands. Those around the position are shown. */
const MAX_MOVES = 200;

export function PhaseBadge({ phase }: { phase: Phase }): ReactNode {
  return <span className={`fe-badge ${TONES[phase] ?? ""}`}>{phase}</span>;
}

function moveText({ before, after, span, cause, atMs }: WorkMove, history: History): string {
  const where = after ? placeName(after) : "off the board";
  if (!before) return span ? `Made by ${span.workstation} in ${where}` : `Submitted to ${where}`;
  if (after?.dispatchId !== undefined) {
    const waitMs = atMs - before.queuedElapsedMs;
    return `Started at ${span?.workstation}${waitMs > 0 ? `, after waiting ${durationText(waitMs)}` : ""}`;
  }
  if (span) {
    const took = atMs > span.startMs ? ` after ${durationText(atMs - span.startMs)}` : "";
    return `${span.workstation}: ${outcomeText(span)}${took} → ${where}`;
  }
  const trigger = nameIn(history, cause?.triggerWorkId ?? "");
  return trigger ? `Failed with ${trigger}, on which it depends → ${where}` : `Moved → ${where}`;
}

function Remarks({ before, after, span }: WorkMove): ReactNode {
  if (!span || !before || after?.dispatchId !== undefined) return null;
  return (
    <>
      {remarkOf(span) && <q>{remarkOf(span)}</q>}
      {span.error && <ErrorText text={span.error} />}
    </>
  );
}

export function WorkHistory({ ref, player, moment, workId, onClose }: WorkHistoryProps): ReactNode {
  const { history, snapshot } = moment;
  const moves = history.works.get(workId) ?? [];
  const row = workRow(moment, workId);
  const current = moves.findLastIndex(({ atMs }) => atMs <= snapshot.virtualElapsedMs);
  const first = Math.max(0, Math.min(current - MAX_MOVES / 2, moves.length - MAX_MOVES));
  const shown = moves.slice(first, first + MAX_MOVES).map((move, index) => ({ move, index: first + index }));
  return (
    <section className="fe-history fe-scrolls" aria-label="History" tabIndex={-1} ref={ref}>
      <div className="fe-row">
        <h3>
          {nameIn(history, workId)}{" "}
          {row ? <PhaseBadge phase={row.phase} /> : <span className="fe-badge">yet to come</span>}
        </h3>
        <button type="button" className="fe-push" onClick={onClose}>
          Close
        </button>
      </div>
      <p className="fe-muted">{workId}</p>
      {row?.blocked && (
        <p className={`fe-notice ${TONES[row.phase] === "fe-bad" ? "fe-bad" : "fe-warn"}`}>
          <b>{reasonText(row.blocked)}.</b> {row.blocked.detail}
        </p>
      )}
      <ol>
        {shown.map(({ move, index }) => (
          <li key={index} className={index > current ? "fe-muted" : undefined} aria-current={index === current}>
            <button type="button" className="fe-link" title="Go to this moment" onClick={() => seek(player, move.atMs)}>
              {clockText(move.atMs)}
            </button>
            <span>
              {moveText(move, history)}
              <Remarks {...move} />
            </span>
          </li>
        ))}
      </ol>
      {moves.length > shown.length && (
        <p className="fe-muted">Scrub to see the {counted(moves.length - shown.length, "other change")}.</p>
      )}
    </section>
  );
}
