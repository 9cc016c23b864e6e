import { useStateObservable } from "@react-rxjs/core";
import { type MouseEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { EndedDispatch, RunHistory } from "../model/history";
import { useStore } from "../model/store";
import { clockText, counted, durationText, ROUND_DURATIONS_MS } from "../shared/format";
import { useColours, useWidth } from "../shared/hooks";
import { OUTCOMES, type Outcome, outcomeOf } from "./outcomes";
import { Panel } from "./panel";
import { type Bar, barAt, edgesOf, type TimelineRow, type TimeWindow, timelineRows, xOf } from "./timeline-rows";
import { Zoom } from "./zoom";

const ZOOM_FACTOR = 4;
const MIN_WINDOW_MS = 100;
const MIN_TICK_GAP_PX = 90;

function ticksOf({ fromMs, lengthMs, widthPx }: TimeWindow): number[] {
  const gapMs = ROUND_DURATIONS_MS.find((ms) => (ms / lengthMs) * widthPx >= MIN_TICK_GAP_PX) ?? lengthMs;
  const first = Math.ceil(fromMs / gapMs);
  const count = Math.floor((fromMs + lengthMs) / gapMs) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * gapMs);
}

/** By outcome, the rarer last, so that a failure shows among thousands of successes. */
function paintBars(
  context: CanvasRenderingContext2D,
  bars: readonly Bar[],
  window: TimeWindow,
  colour: (variable: string) => string,
): void {
  const byOutcome = new Map<Outcome, Bar[]>(OUTCOMES.map((outcome) => [outcome, []]));
  for (const bar of bars) byOutcome.get(outcomeOf(bar.span))?.push(bar);
  for (const [outcome, alike] of byOutcome) {
    context.fillStyle = colour(outcome.colour);
    // In a long run most bars fall on pixels that their lane has already painted.
    const paintedToPx = new Map<number, number>();
    for (const bar of alike) {
      const [leftPx, rightPx] = edgesOf(bar, window);
      const fromPx = Math.max(leftPx, paintedToPx.get(bar.topPx) ?? 0);
      const toPx = Math.min(rightPx, window.widthPx);
      if (toPx <= fromPx) continue;
      context.fillRect(fromPx, bar.topPx, toPx - fromPx, bar.heightPx);
      paintedToPx.set(bar.topPx, toPx);
    }
  }
}

function paint(
  context: CanvasRenderingContext2D,
  rows: readonly TimelineRow[],
  window: TimeWindow,
  colour: (variable: string) => string,
  workId: string | undefined,
): void {
  context.fillStyle = colour("--sunken");
  for (const tickMs of ticksOf(window)) context.fillRect(Math.round(xOf(tickMs, window)), 0, 1, context.canvas.height);
  for (const { topPx, heightPx } of rows) context.fillRect(0, topPx + heightPx - 1, window.widthPx, 1);
  context.globalAlpha = workId === undefined ? 1 : 0.25;
  for (const { bars } of rows) paintBars(context, bars, window, colour);
  context.globalAlpha = 1;
  if (workId === undefined) return;
  const chosen = rows.flatMap(({ bars }) => bars.filter(({ span }) => span.workIds.includes(workId)));
  paintBars(context, chosen, window, colour);
}

function spanText(span: EndedDispatch, { works }: RunHistory): string {
  const names = new Set(span.workIds.flatMap((workId) => works.get(workId)?.work.name ?? []));
  const what = `${outcomeOf(span).name}, ${durationText(span.endMs - span.startMs)} from ${clockText(span.startMs)}`;
  return [span.workstation, [...names].join(" + "), what, span.remark].filter(Boolean).join(" · ");
}

export function Timeline(): ReactNode {
  const store = useStore();
  const { run, atMs } = useStateObservable(store.moment$);
  const selected = useStateObservable(store.selection$).workId;
  const workId = selected !== undefined && run.history.works.has(selected) ? selected : undefined;
  const { rows, heightPx, leftOut } = useMemo(() => timelineRows(run), [run]);
  const [zoom, setZoom] = useState(1);
  const [hovered, setHovered] = useState<EndedDispatch>();
  const plot = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const widthPx = useWidth(plot);
  const colour = useColours();

  // Zoomed in, it shows the page of the run that the moment is on.
  const lengthMs = Math.max(1, run.endMs) / zoom;
  const fromMs = lengthMs * Math.min(zoom - 1, Math.floor(atMs / lengthMs));
  const window = useMemo(() => ({ fromMs, lengthMs, widthPx }), [fromMs, lengthMs, widthPx]);

  useEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    context.canvas.width = window.widthPx * devicePixelRatio;
    context.canvas.height = heightPx * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    paint(context, rows, window, colour, workId);
  }, [rows, heightPx, window, colour, workId]);

  const spanUnder = ({ nativeEvent }: MouseEvent): EndedDispatch | undefined =>
    barAt(rows, window, nativeEvent.offsetX, nativeEvent.offsetY)?.span;
  const pick = (event: MouseEvent): void => {
    store.select({ workId: spanUnder(event)?.workIds[0] });
    store.seek(Math.round(fromMs + (event.nativeEvent.offsetX / widthPx) * lengthMs));
  };

  return (
    <Panel
      title="Timeline"
      aside={OUTCOMES.map(({ name, colour }) => (
        <span key={name}>
          <span className="swatch" style={{ background: `var(${colour})` }} />
          {name}
        </span>
      ))}
      controls={<Zoom zoom={zoom} factor={ZOOM_FACTOR} min={1} max={run.endMs / MIN_WINDOW_MS} onZoom={setZoom} />}
    >
      {rows.length === 0 && <p className="empty">Nothing has been dispatched.</p>}
      <div className="timeline">
        <ul>
          {rows.map(({ workstation, heightPx, bars }) => (
            <li key={workstation} style={{ height: heightPx }} title={workstation}>
              <span>{workstation}</span> <span className="muted">{bars.length}</span>
            </li>
          ))}
        </ul>
        <div className="timeline-plot" ref={plot}>
          <canvas
            ref={canvas}
            role="img"
            aria-label="Dispatches over time, by workstation. The Work list has each one's history as text."
            style={{ height: heightPx }}
            onClick={pick}
            onPointerMove={(event) => setHovered(spanUnder(event))}
            onPointerLeave={() => setHovered(undefined)}
          />
          <div className="chart-marker" style={{ left: Math.min(xOf(atMs, window), widthPx - 2), height: heightPx }} />
          {ticksOf(window).map(
            (tickMs) =>
              rows.length > 0 && (
                <span key={tickMs} className="timeline-tick" style={{ left: xOf(tickMs, window) }}>
                  {zoom > 1 ? clockText(tickMs, lengthMs < 20_000) : durationText(tickMs)}
                </span>
              ),
          )}
        </div>
      </div>
      {rows.length > 0 && (
        <p className={hovered ? "timeline-caption" : "timeline-caption muted"}>
          {hovered ? spanText(hovered, run.history) : "Point at a dispatch to read it. Click it to follow its Work."}
        </p>
      )}
      {leftOut > 0 && <p className="notice warn">The timeline leaves out {counted(leftOut, "more workstation")}.</p>}
    </Panel>
  );
}
