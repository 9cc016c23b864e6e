import { type ReactNode, useEffect } from "react";
import { costText, durationText, numberText } from "../../react";
import { revealPanel } from "./panel";
import type { Totals } from "./totals";

export type Badge = readonly [text: string, tone: string];

interface MastheadProps {
  readonly title: string;
  readonly origin: string;
  readonly badge: Badge | undefined;
  /** It keeps its height, whatever the badge says. */
  readonly isSteady?: boolean;
}

const ENDINGS = new Map<string | undefined, Badge>([
  ["finished", ["finished", "good"]],
  ["stuck", ["stuck", "bad"]],
  ["horizon", ["reached its horizon", "busy"]],
  ["limit", ["stopped by a limit", "bad"]],
  ["error", ["stopped by an error", "bad"]],
]);
const PANELS = ["Factory", "Queues", "Timeline", "Work", "Summary"];

/** How a run ended, if it has. It is green only if nothing is wrong. */
export function endingOf(
  { status, expect = [], work, unroutable = [], refused = [] }: Omit<Partial<Totals>, "status"> & { status?: string },
  prefix = "",
): Badge | undefined {
  const [text, tone] = ENDINGS.get(status) ?? [];
  if (!text || !tone) return undefined;
  if (expect.some(({ met }) => !met)) return [`${text}, not as expected`, "bad"];
  if (tone !== "bad" && work?.stranded) return [`${text}, with stranded Work`, "bad"];
  if (tone !== "bad" && unroutable.length + refused.length > 0) return [`${text}, with Work lost`, "bad"];
  return [prefix + text, tone];
}

export function Masthead({ title, origin, badge, isSteady }: MastheadProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · factory-emulator`;
  }, [title]);
  return (
    <header className="masthead">
      <div className={isSteady ? "row steady" : "row"}>
        <h1>{title}</h1>
        <span aria-live="polite">{badge && <span className={`badge ending ${badge[1]}`}>{badge[0]}</span>}</span>
        <span className="origin muted">{origin}</span>
      </div>
      <nav className="row" aria-label="Sections">
        {PANELS.map((panel) => (
          <button key={panel} type="button" className="fe-link" onClick={() => revealPanel(panel)}>
            {panel}
          </button>
        ))}
      </nav>
    </header>
  );
}

function Tile({ name, tone, children }: { name: string; tone?: string | false; children: string }): ReactNode {
  return (
    <div className="tile" data-tone={tone || undefined}>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** The whole run at a glance, wherever the scrubber is. */
export function Tiles({ totals }: { totals: Totals }): ReactNode {
  const { terminal, failed, unfinished, parked = 0, stranded = 0 } = totals.work;
  const unroutable = totals.unroutable?.length ?? 0;
  return (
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
      {totals.cost ? (
        <Tile name={totals.unpricedDispatches ? "Cost, at least" : "Cost"}>{costText(totals.cost)}</Tile>
      ) : null}
    </dl>
  );
}

export function Notices({ notices }: { notices: readonly string[] }): ReactNode {
  return [...new Set(notices)].map((notice) => (
    <p key={notice} className="notice warn" role="note">
      {notice}
    </p>
  ));
}
