import { useStateObservable } from "@react-rxjs/core";
import { type ReactNode, useEffect } from "react";
import type { Summary } from "../../entries/analysis";
import { useStore } from "../model/store";
import { costText, durationText, numberText } from "../shared/format";
import { revealPanel } from "./panel";

const ENDINGS: Readonly<Record<Summary["status"], readonly [text: string, tone: string]>> = {
  finished: ["finished", "good"],
  stuck: ["stuck", "bad"],
  horizon: ["still going at its horizon", "busy"],
  limit: ["stopped by a limit", "bad"],
};
const PANELS = ["Factory", "Queues", "Timeline", "Work", "Summary"];

function Tile({ name, tone, children }: { name: string; tone?: string | false; children: string }): ReactNode {
  return (
    <div className="tile" data-tone={tone || undefined}>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** The whole run at a glance, wherever the scrubber is. */
export function Header({ badge }: { badge?: ReactNode }): ReactNode {
  const { title, origin, totals, notices } = useStateObservable(useStore().run$);
  const { terminal, failed, unfinished, parked = 0, stranded = 0 } = totals.work;
  const unroutable = totals.unroutable?.length ?? 0;
  const [ending, tone] = Object.entries(ENDINGS).find(([status]) => status === totals.status)?.[1] ?? [];
  useEffect(() => {
    document.title = `${title} · factory-emulator`;
  }, [title]);
  return (
    <header className="masthead">
      <div className="row">
        <h1>{title}</h1>
        {ending && <span className={`badge ${tone}`}>{ending}</span>}
        {badge}
        <span className="muted">{origin}</span>
        <nav className="row push" aria-label="Sections">
          {PANELS.map((panel) => (
            <button key={panel} type="button" className="link" onClick={() => revealPanel(panel)}>
              {panel}
            </button>
          ))}
        </nav>
      </div>
      <dl className="tiles">
        <Tile name="Time">{durationText(totals.virtualElapsedMs)}</Tile>
        <Tile name="Done" tone={terminal > 0 && "good"}>
          {numberText(terminal)}
        </Tile>
        <Tile name="Failed" tone={failed > 0 && "bad"}>
          {numberText(failed)}
        </Tile>
        <Tile name="Unfinished" tone={unfinished > 0 && "warn"}>
          {numberText(unfinished)}
        </Tile>
        {parked > 0 && <Tile name="Parked">{numberText(parked)}</Tile>}
        {Object.entries({ Stranded: stranded, Unroutable: unroutable })
          .filter(([, count]) => count > 0)
          .map(([name, count]) => (
            <Tile key={name} name={name} tone="bad">
              {numberText(count)}
            </Tile>
          ))}
        <Tile name="Dispatches">{numberText(totals.dispatches)}</Tile>
        <Tile name="Events">{numberText(totals.events)}</Tile>
        {totals.cost !== 0 && <Tile name="Cost">{costText(totals.cost)}</Tile>}
      </dl>
      {[...new Set(notices)].map((notice) => (
        <p key={notice} className="notice warn" role="note">
          {notice}
        </p>
      ))}
    </header>
  );
}
