import { type KeyboardEvent, type MouseEvent, memo, type ReactNode, useMemo, useRef, useState } from "react";
import type { History, Span } from "../../entries/state";
import { drawnEndMs } from "../common/drawn-end";
import { ErrorText } from "../common/error-text";
import { clockText, counted, durationText, numberText, ROUND_DURATIONS_MS } from "../common/format";
import { groupsOf } from "../common/groups";
import { useCalmValue, useValue, useWidth } from "../common/hooks";
import { OUTCOMES, outcomeOf, outcomeText, remarkOf } from "../common/outcomes";
import { select, useSelection } from "../common/selection";
import { View, type ViewProps } from "../common/view";
import { Zoom } from "../common/zoom";
import { seek } from "../controls/transport";
import { nameIn } from "../work/rows";
import { type Bar, barNear, pathOf, type TimelineRow, type TimeWindow, timelineRows, xOf } from "./rows";

interface BarsProps {
  readonly rows: readonly TimelineRow[];
  readonly heightPx: number;
  readonly window: TimeWindow;
  readonly workId: string | undefined;
  readonly chosen: Span | undefined;
}

const ZOOM_FACTOR = 4;
const MIN_WINDOW_MS = 100;
const MIN_TICK_GAP_PX = 90;
const UNMEASURED_WIDTH_PX = 600;
const [MOUSE_REACH_PX, FINGER_REACH_PX] = [4, 24];

function ticksOf({ fromMs, lengthMs, widthPx }: TimeWindow): number[] {
  const gapMs = ROUND_DURATIONS_MS.find((ms) => (ms / lengthMs) * widthPx >= MIN_TICK_GAP_PX) ?? lengthMs;
  const first = Math.ceil(fromMs / gapMs);
  const count = Math.floor((fromMs + lengthMs) / gapMs) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * gapMs);
}

/** By outcome, the rarer last, so that a failure shows among thousands of successes. */
function paths(bars: readonly Bar[], window: TimeWindow): ReactNode {
  return [...groupsOf(bars, ({ span }) => outcomeOf(span), OUTCOMES)].map(([{ name, colour }, alike]) => (
    <path key={name} d={pathOf(alike, window)} fill={`var(${colour})`} />
  ));
}

const Bars = memo(function Bars({ rows, heightPx, window, workId, chosen }: BarsProps): ReactNode {
  const bars = rows.flatMap((row) => row.bars);
  const grid = [
    ...ticksOf(window).map((tickMs) => `M${Math.round(xOf(tickMs, window)) + 0.5},0V${heightPx}`),
    ...rows.map((row) => `M0,${row.topPx + row.heightPx - 0.5}H${window.widthPx}`),
  ];
  return (
    <svg height={heightPx} aria-hidden="true">
      <path d={grid.join("")} stroke="var(--sunken)" />
      <g opacity={workId === undefined ? 1 : 0.25}>{paths(bars, window)}</g>
      {workId !== undefined &&
        paths(
          bars.filter(({ span }) => span.workIds.includes(workId)),
          window,
        )}
      <path
        d={pathOf(
          bars.filter(({ span }) => span === chosen),
          window,
        )}
        fill="none"
        stroke="var(--text)"
      />
    </svg>
  );
});

function spanText(span: Span, history: History): string {
  const { workstation, workIds, startMs, endMs } = span;
  const names = new Set(workIds.flatMap((workId) => nameIn(history, workId) ?? []));
  const length = endMs === undefined ? "" : ` ${durationText(endMs - startMs)}`;
  const what = `${outcomeText(span)},${length} from ${clockText(startMs)}`;
  return [workstation, [...names].join(" + "), what, remarkOf(span)].filter(Boolean).join(" · ");
}

function Dispatches({ player, history }: ViewProps & { history: History }): ReactNode {
  const factory = useValue(player.factory$);
  const atMs = useValue(player.clock$);
  const { workId } = useSelection(player);
  const { rows, heightPx, leftOut } = useMemo(
    () => timelineRows(history.spans, factory?.workstations?.map(({ name }) => name) ?? []),
    [history, factory],
  );
  const [zoom, setZoom] = useState(1);
  const [hovered, setHovered] = useState<Span>();
  const [picked, setPicked] = useState<{ span: Span; index: number }>();
  const plot = useRef<HTMLDivElement>(null);
  const widthPx = useWidth(plot) || UNMEASURED_WIDTH_PX;
  const { spans, startMs } = history;
  // The choice is gone after a reset, and once other Work is chosen elsewhere.
  const isKept = picked && spans[picked.index] === picked.span && picked.span.workIds[0] === workId;
  const chosen = isKept ? picked : undefined;

  // Zoomed in, it shows the page of the run that the position is on.
  const endMs = drawnEndMs(history, atMs);
  const lengthMs = Math.max(1, endMs - startMs) / zoom;
  const fromMs = startMs + lengthMs * Math.min(zoom - 1, Math.floor((atMs - startMs) / lengthMs));
  const window = useMemo(() => ({ fromMs, lengthMs, widthPx, endMs }), [fromMs, lengthMs, widthPx, endMs]);

  function choose(span: Span | undefined, toMs: number): void {
    setPicked(span && { span, index: spans.indexOf(span) });
    setHovered(undefined);
    select(player, { workId: span?.workIds[0] });
    seek(player, toMs);
  }

  function pointed({
    clientX,
    clientY,
    currentTarget,
    nativeEvent,
  }: MouseEvent): [span: Span | undefined, atMs: number] {
    const { left, top } = currentTarget.getBoundingClientRect();
    const isMouse = "pointerType" in nativeEvent && nativeEvent.pointerType === "mouse";
    const point = { xPx: clientX - left, yPx: clientY - top, reachPx: isMouse ? MOUSE_REACH_PX : FINGER_REACH_PX };
    const span = barNear(rows, window, point)?.span;
    const pointedMs = fromMs + (point.xPx / widthPx) * lengthMs;
    return [span, span ? Math.max(span.startMs, Math.min(pointedMs, span.endMs ?? endMs)) : pointedMs];
  }

  function onKeyDown(event: KeyboardEvent): void {
    const last = spans.length - 1;
    const targets: Record<string, number> = {
      ArrowLeft: (chosen?.index ?? spans.length) - 1,
      ArrowRight: (chosen?.index ?? -1) + 1,
      Home: 0,
      End: last,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const span = spans[Math.max(0, Math.min(last, target))];
    if (span) choose(span, span.startMs);
  }

  const read = hovered ?? chosen?.span;
  return (
    <View
      title="Timeline"
      aside={OUTCOMES.map(({ name, colour }) => (
        <span key={name}>
          <span className="fe-swatch" style={{ background: `var(${colour})` }} />
          {name}
        </span>
      ))}
      controls={
        <Zoom zoom={zoom} factor={ZOOM_FACTOR} min={1} max={(endMs - startMs) / MIN_WINDOW_MS} onZoom={setZoom} />
      }
    >
      <div className="fe-timeline">
        <ul>
          {rows.map(({ workstation, heightPx, bars }) => (
            <li key={workstation} style={{ height: heightPx }} title={workstation}>
              <span>{workstation}</span> <span className="fe-muted">{numberText(bars.length)}</span>
            </li>
          ))}
        </ul>
        <div
          className="fe-timeline-plot"
          ref={plot}
          role="slider"
          tabIndex={0}
          aria-label="Dispatches, in order of start"
          aria-valuemin={0}
          aria-valuemax={spans.length}
          aria-valuenow={chosen ? chosen.index + 1 : 0}
          aria-valuetext={chosen ? spanText(chosen.span, history) : "none chosen"}
          onKeyDown={onKeyDown}
          onClick={(event) => choose(...pointed(event))}
          onPointerMove={(event) => event.pointerType === "mouse" && setHovered(pointed(event)[0])}
          onPointerLeave={() => setHovered(undefined)}
        >
          <Bars rows={rows} heightPx={heightPx} window={window} workId={workId} chosen={chosen?.span} />
          <div className="fe-marker" style={{ left: Math.min(xOf(atMs, window), widthPx - 2), height: heightPx }} />
          {(rows.length > 0 ? ticksOf(window) : []).map((tickMs) => (
            <span
              key={tickMs}
              className="fe-timeline-tick"
              style={{ left: `${(100 * xOf(tickMs, window)) / widthPx}%` }}
            >
              {zoom > 1 ? clockText(tickMs, lengthMs < 20_000) : durationText(tickMs)}
            </span>
          ))}
        </div>
      </div>
      {rows.length === 0 ? (
        <p className="fe-empty">Nothing has been dispatched.</p>
      ) : (
        <p className={read ? "fe-timeline-caption" : "fe-timeline-caption fe-muted"}>
          {read
            ? spanText(read, history)
            : "Choose a dispatch, by pointer or arrow keys, to read it and follow its Work."}
          {read?.error && <ErrorText text={read.error} />}
        </p>
      )}
      {leftOut > 0 && (
        <p className="fe-notice fe-warn">The timeline leaves out {counted(leftOut, "more workstation")}.</p>
      )}
    </View>
  );
}

/** A bar for each dispatch, by workstation. Choosing one moves the player there, and picks out its Work. */
export function Timeline({ player }: ViewProps): ReactNode {
  // Read out here, where the clock's ticks do not hurry it.
  return <Dispatches player={player} history={useCalmValue(player.history$)} />;
}
