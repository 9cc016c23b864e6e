import { useStateObservable } from "@react-rxjs/core";
import { type ReactNode, useDeferredValue, useMemo, useRef, useState } from "react";
import { placeName } from "../model/history";
import { useStore } from "../model/store";
import { findWork, PHASES, type Phase } from "../model/work-rows";
import { numberText } from "../shared/format";
import { useKeys } from "./keys";
import { Panel } from "./panel";
import { PhaseBadge, statusText, WorkHistory } from "./work-history";

const PAGE_ROWS = 50;

export function WorkList(): ReactNode {
  const store = useStore();
  const moment = useDeferredValue(useStateObservable(store.calmMoment$));
  const { node, workId } = useStateObservable(store.selection$);
  const [typed, setTyped] = useState("");
  const text = useDeferredValue(typed);
  const [phase, setPhase] = useState<Phase>();
  const [shown, setShown] = useState(PAGE_ROWS);
  const search = useRef<HTMLInputElement>(null);
  const { run, frame } = moment;
  const reasons = useMemo(() => run.reasonsAt(frame), [run, frame]);
  const { rows, later } = useMemo(
    () => findWork(moment, reasons, { text, phase, node }),
    [moment, reasons, text, phase, node],
  );
  useKeys({ "/": () => search.current?.focus(), Escape: () => store.select({ node: undefined, workId: undefined }) });

  const controls = (
    <>
      {node && (
        <button type="button" className="busy" title="Show all Work" onClick={() => store.select({ node: undefined })}>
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
        ref={search}
        type="search"
        aria-label="Search Work"
        placeholder="Search name, state or reason  ( / )"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
    </>
  );
  const found = `${numberText(rows.length)} at this moment${later > 0 ? `, and ${numberText(later)} yet to come` : ""}`;
  return (
    <Panel title="Work" aside={found} controls={controls}>
      {reasons.caveat && <p className="notice muted">{reasons.caveat}</p>}
      <div className="work">
        <div className="scrolls">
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
                <tr key={row.work.workId} className={row.work.workId === workId ? "chosen" : undefined}>
                  <th scope="row">
                    <button
                      type="button"
                      className="link"
                      aria-pressed={row.work.workId === workId}
                      onClick={() => store.select({ workId: row.work.workId })}
                    >
                      {row.work.name || row.work.workId}
                    </button>
                  </th>
                  <td>{placeName(row.work)}</td>
                  <td>
                    <PhaseBadge phase={row.phase} /> {statusText(row, reasons)}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {rows.length === 0 && <p className="empty">No Work matches at this moment.</p>}
          {rows.length > shown && (
            <button type="button" className="more" onClick={() => setShown(shown + PAGE_ROWS)}>
              Show more ({numberText(rows.length - shown)} left)
            </button>
          )}
        </div>
        <WorkHistory moment={moment} reasons={reasons} workId={workId} />
      </div>
    </Panel>
  );
}
