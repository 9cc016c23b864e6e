import { type KeyboardEvent, type ReactNode, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import { numberText, placeName } from "../common/format";
import { useCalmValue, useValue } from "../common/hooks";
import { select, useSelection } from "../common/selection";
import { View, type ViewProps } from "../common/view";
import { errorsOf, findWork, type Moment, PHASES, type Phase, reasonText, type WorkRow } from "./rows";
import { PhaseBadge, WorkHistory } from "./work-history";

export interface WorkListProps extends ViewProps {
  /** The ids of the Work that can never move at the end of the run. In a stuck run that is all of it. */
  readonly stranded?: ReadonlySet<string> | undefined;
}

const PAGE_ROWS = 50;
const MAX_STATUS_LENGTH = 80;

function useMoment({ player, stranded }: WorkListProps): Moment {
  const snapshot = useCalmValue(player.snapshot$);
  const history = useCalmValue(player.history$);
  const reasons = useCalmValue(player.reasons$);
  const factory = useValue(player.factory$);
  const { parked, isAtEnd, phase } = useValue(player.source$);
  return useMemo(() => {
    const isStranded = (workId: string): boolean =>
      isAtEnd && (stranded?.size ? stranded.has(workId) : phase === "stuck");
    return { snapshot, history, reasons, factory, parked, isStranded };
  }, [snapshot, history, reasons, factory, parked, isAtEnd, phase, stranded]);
}

function statusText({ work, phase, workstation, blocked }: WorkRow, moment: Moment): string {
  if (phase === "parked") return "";
  if (blocked) return reasonText(blocked);
  if (phase === "running") return `at ${workstation}`;
  const error = phase === "failed" ? (errorsOf(moment, work.workId).at(-1) ?? "") : "";
  return error.length > MAX_STATUS_LENGTH ? `${error.slice(0, MAX_STATUS_LENGTH)}…` : error;
}

/** Each Work at the player's position, with a search, its history, and why it waits. */
export function WorkList(props: WorkListProps): ReactNode {
  const { player } = props;
  const moment = useDeferredValue(useMoment(props));
  const { node, workId, text: typed = "" } = useSelection(player);
  const text = useDeferredValue(typed);
  const [phase, setPhase] = useState<Phase>();
  const [shown, setShown] = useState(PAGE_ROWS);
  const { rows, later } = useMemo(() => findWork(moment, { text, phase, node }), [moment, text, phase, node]);
  const list = useRef<HTMLDivElement>(null);
  const history = useRef<HTMLElement>(null);
  const [opener, setOpener] = useState<{ readonly button: HTMLElement }>();

  // The keyboard and the screen go to a history that was opened here, and come back when it closes.
  useEffect(() => {
    if (!opener) return;
    history.current?.focus({ preventScroll: true });
    history.current?.scrollIntoView({ block: "nearest" });
  }, [opener]);

  function close(): void {
    (opener?.button.isConnected ? opener.button : list.current)?.focus();
    select(player, { workId: undefined });
  }

  function leaveSearch(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    event.preventDefault();
    list.current?.focus();
  }

  const controls = (
    <>
      {node && (
        <button
          type="button"
          className="fe-busy"
          title="Show all Work"
          onClick={() => select(player, { node: undefined })}
        >
          {node.kind === "place" ? "in" : "at"} {node.name} ✕
        </button>
      )}
      <select
        aria-label="Status"
        value={phase ?? ""}
        onChange={({ target }) => setPhase(PHASES.find((one) => one === target.value))}
      >
        <option value="">any status</option>
        {PHASES.map((one) => (
          <option key={one}>{one}</option>
        ))}
      </select>
      <input
        className="fe-search"
        type="search"
        aria-label="Search Work"
        placeholder="Name, state, reason or error"
        value={typed}
        onChange={({ target }) => select(player, { text: target.value })}
        onKeyDown={leaveSearch}
      />
    </>
  );
  const found = `${numberText(rows.length)} at this moment${later > 0 ? `, and ${numberText(later)} yet to come` : ""}`;
  const isAnyWaiting = rows.some((row) => row.phase === "waiting" || row.phase === "stranded");
  return (
    <View title="Work" aside={found} controls={controls}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the controls inside it */}
      <div className="fe-work" onKeyDown={({ key }) => key === "Escape" && workId !== undefined && close()}>
        <div className="fe-scrolls" tabIndex={-1} ref={list}>
          <table aria-label="Work list">
            <thead>
              <tr>
                <th>Name</th>
                <th>State</th>
                <th>Status</th>
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, shown).map((row) => (
                <tr key={row.work.workId} className={row.work.workId === workId ? "fe-chosen" : undefined}>
                  <th scope="row">
                    <button
                      type="button"
                      className="fe-link"
                      aria-pressed={row.work.workId === workId}
                      onClick={({ currentTarget }) => {
                        select(player, { workId: row.work.workId });
                        setOpener({ button: currentTarget });
                      }}
                    >
                      {row.work.name || row.work.workId}
                    </button>
                  </th>
                  <td>{placeName(row.work)}</td>
                  <td>
                    <PhaseBadge phase={row.phase} /> {statusText(row, moment)}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {rows.length === 0 && <p className="fe-empty">No Work matches at this moment.</p>}
          {rows.length > shown && (
            <button type="button" className="fe-more" onClick={() => setShown(shown + PAGE_ROWS)}>
              Show more ({numberText(rows.length - shown)} left)
            </button>
          )}
        </div>
        {workId !== undefined && moment.history.works.has(workId) ? (
          <WorkHistory ref={history} player={player} moment={moment} workId={workId} onClose={close} />
        ) : (
          <p className="fe-history fe-empty">Choose a Work to read its history and why it waits.</p>
        )}
      </div>
      {isAnyWaiting && moment.reasons.caveat && <p className="fe-notice fe-muted">{moment.reasons.caveat}</p>}
    </View>
  );
}
