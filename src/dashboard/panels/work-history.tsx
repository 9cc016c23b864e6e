import type { ReactNode } from "react";
import { placeName, type RunHistory, type WorkChange } from "../model/history";
import { type Reasons, reasonText } from "../model/run";
import { type Moment, useStore } from "../model/store";
import { type Phase, type WorkRow, workRow } from "../model/work-rows";
import { clockText, counted, durationText } from "../shared/format";
import { outcomeOf } from "./outcomes";

const TONES: Partial<Record<Phase, string>> = { running: "busy", waiting: "warn", done: "good", failed: "bad" };
/** Work that a schedule visits for months has thousands. Those around the moment are shown. */
const MAX_CHANGES = 200;

export function PhaseBadge({ phase }: { phase: Phase }): ReactNode {
  return <span className={`badge ${TONES[phase] ?? ""}`}>{phase}</span>;
}

export function statusText({ phase, workstation, blocked }: WorkRow, reasons: Reasons): string {
  if (phase === "parked") return "";
  if (blocked) return reasonText(blocked);
  if (phase === "running") return `at ${workstation}`;
  return phase === "waiting" && !reasons.caveat ? "ready to start" : "";
}

function changeText({ before, after, span, move, frame }: WorkChange, history: RunHistory): string {
  const where = after ? placeName(after) : "off the board";
  if (!before) return span ? `Made by ${span.workstation} in ${where}` : `Submitted to ${where}`;
  if (after?.dispatchId !== undefined) {
    const waitMs = history.timeOf(frame) - before.queuedElapsedMs;
    const wait = waitMs > 0 ? `, after waiting ${durationText(waitMs)}` : "";
    return `Started at ${history.workstationsByDispatch.get(after.dispatchId)}${wait}`;
  }
  if (span) {
    const took = span.endMs > span.startMs ? ` after ${durationText(span.endMs - span.startMs)}` : "";
    return `${span.workstation}: ${span.outcome === "CANCELED" ? "canceled" : outcomeOf(span).name}${took} → ${where}`;
  }
  const trigger = history.works.get(move?.triggerWorkId ?? "")?.work.name;
  return trigger ? `Failed with ${trigger}, on which it depends → ${where}` : `Moved → ${where}`;
}

interface WorkHistoryProps {
  readonly moment: Moment;
  readonly reasons: Reasons;
  readonly workId: string | undefined;
}

export function WorkHistory({ moment, reasons, workId }: WorkHistoryProps): ReactNode {
  const store = useStore();
  const { history } = moment.run;
  const log = workId === undefined ? undefined : history.works.get(workId);
  if (!log) return <aside className="history empty">Choose a Work to read its history and why it waits.</aside>;

  const { work, changes } = log;
  const row = workRow(moment, reasons, work.workId);
  const current = changes.findLastIndex(({ frame }) => frame <= moment.frame);
  const first = Math.max(0, Math.min(current - MAX_CHANGES / 2, changes.length - MAX_CHANGES));
  const shown = changes.slice(first, first + MAX_CHANGES).map((change, index) => ({ change, index: first + index }));
  return (
    <aside className="history scrolls" aria-label="History">
      <h3>
        {work.name} {row ? <PhaseBadge phase={row.phase} /> : <span className="badge">yet to come</span>}
      </h3>
      <p className="muted">{work.workId}</p>
      {row?.blocked && (
        <p className="notice warn">
          <b>{reasonText(row.blocked)}.</b> {row.blocked.detail}
        </p>
      )}
      <ol>
        {shown.map(({ change, index }) => (
          <li key={index} className={index > current ? "muted later" : undefined} aria-current={index === current}>
            <button
              type="button"
              className="link"
              title="Go to this moment"
              onClick={() => store.showFrame(change.frame)}
            >
              {clockText(history.timeOf(change.frame))}
            </button>
            <span>
              {changeText(change, history)}
              {change.before && change.span?.remark && <q>{change.span.remark}</q>}
            </span>
          </li>
        ))}
      </ol>
      {changes.length > shown.length && (
        <p className="muted">Scrub to see the {counted(changes.length - shown.length, "other change")}.</p>
      )}
    </aside>
  );
}
