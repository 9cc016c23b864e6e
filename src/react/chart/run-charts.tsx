import { type ReactNode, useMemo } from "react";
import type { FactoryDefinition } from "../..";
import type { History, Series } from "../../entries/state";
import { drawnEndMs } from "../common/drawn-end";
import { COUNT_AXIS, counted, DURATION_AXIS, durationText, placeName } from "../common/format";
import { useCalmValue, useValue } from "../common/hooks";
import { View, type ViewProps } from "../common/view";
import { seek } from "../controls/transport";
import { Chart, type ChartSeries } from "./chart";

interface Line {
  readonly name: string;
  readonly series: Series;
  readonly colour?: string;
}

interface RunChartProps extends ViewProps {
  readonly title: string;
  readonly caption: string;
  readonly history: History;
  readonly lines: readonly Line[];
  readonly whenEmpty: string;
  readonly children?: ReactNode;
}

/** About one for each pixel. */
const MAX_POINTS = 600;
const MAX_LINES = 8;

/** Every instant at which something happened or, if those are too many, even intervals. */
function timesOf(history: History, endMs: number): { timesMs: number[]; intervalMs?: number } {
  const { startMs } = history;
  const timesMs = [startMs];
  for (let atMs = history.nextMs(startMs); atMs !== undefined && atMs < endMs; atMs = history.nextMs(atMs)) {
    if (timesMs.push(atMs) <= MAX_POINTS) continue;
    const intervalMs = (endMs - startMs) / MAX_POINTS;
    return { timesMs: Array.from({ length: MAX_POINTS + 1 }, (_, index) => startMs + index * intervalMs), intervalMs };
  }
  // A line needs two points, also in a run that took no time.
  return { timesMs: [...timesMs, Math.max(startMs + 1, endMs)] };
}

/** The highest lines, in their given order, and a note on what is left out. */
function plotOf(
  history: History,
  endMs: number,
  lines: readonly Line[],
): { x: number[]; series: ChartSeries[]; note: string } {
  const { timesMs, intervalMs } = timesOf(history, endMs);
  const raised = lines
    .map(({ series, ...line }) => ({
      ...line,
      values: series.peaks(timesMs),
      valueAt: (atMs: number) => series.at(atMs),
    }))
    .map((line) => ({ line, peak: Math.max(...line.values) }))
    .filter(({ peak }) => peak > 0);
  const kept = new Set(raised.toSorted((a, b) => b.peak - a.peak).slice(0, MAX_LINES));
  const grain = intervalMs ? `, peak of each ${durationText(intervalMs)}` : "";
  const lower = raised.length > kept.size ? `, without ${counted(raised.length - kept.size, "lower line")}` : "";
  return { x: timesMs, series: raised.filter((one) => kept.has(one)).map(({ line }) => line), note: grain + lower };
}

function RunChart({ player, title, caption, history, lines, whenEmpty, children }: RunChartProps): ReactNode {
  const atMs = useValue(player.clock$);
  const endMs = drawnEndMs(history, atMs);
  const { x, series, note } = useMemo(() => plotOf(history, endMs, lines), [history, endMs, lines]);
  return (
    <View title={title} aside={caption + note}>
      {series.length === 0 ? (
        <p className="fe-empty">{whenEmpty}</p>
      ) : (
        <Chart
          label={`${caption}, over time`}
          x={x}
          series={series}
          xAxis={DURATION_AXIS}
          yAxis={COUNT_AXIS}
          isStepped
          marker={atMs}
          onPick={(pickedMs) => seek(player, pickedMs)}
        />
      )}
      {children}
    </View>
  );
}

/** Events without a Factory still say of what type each Work's state is. */
function finishedPlaces({ works }: History, factory: FactoryDefinition | undefined): Set<string> {
  const places =
    factory?.workTypes?.flatMap(({ name: workType, states }) =>
      states.map(({ name: state, type: stateType }) => ({ workType, state, stateType })),
    ) ?? [...works.values()].flatMap((moves) => moves.flatMap(({ after }) => after ?? []));
  return new Set(places.filter(({ stateType }) => stateType === "TERMINAL" || stateType === "FAILED").map(placeName));
}

/** The Work that waits in each unfinished state, over time. */
export function QueueChart({ player }: ViewProps): ReactNode {
  const history = useCalmValue(player.history$);
  const factory = useValue(player.factory$);
  const lines = useMemo(() => {
    const finished = finishedPlaces(history, factory);
    return [...history.places].filter(([name]) => !finished.has(name)).map(([name, series]) => ({ name, series }));
  }, [history, factory]);
  const texts = { title: "Queues", caption: "Work waiting", whenEmpty: "No Work has had to wait." };
  return <RunChart {...texts} player={player} history={history} lines={lines} />;
}

/** The units in use of each pool, over time. */
export function PoolChart({ player }: ViewProps): ReactNode {
  const history = useCalmValue(player.history$);
  const { pools } = useCalmValue(player.snapshot$);
  const capacities = JSON.stringify(Object.entries(pools).map(([name, { capacity }]) => [name, capacity]));
  const lines = useMemo(
    () =>
      (JSON.parse(capacities) as [string, number][]).flatMap(([pool, capacity]) => {
        const series = history.pools.get(pool);
        return series ? { name: `${pool} (of ${capacity})`, series, pool, capacity } : [];
      }),
    [history, capacities],
  );
  const unused = lines.some(({ series }) => series.highest > 0)
    ? "No pool has been held for any time."
    : "No pool has been used.";
  const whenEmpty = Object.keys(pools).length > 0 ? unused : "The Factory has no pools.";
  return (
    <RunChart
      title="Pools"
      caption="Units in use"
      whenEmpty={whenEmpty}
      player={player}
      history={history}
      lines={lines}
    >
      {lines
        .filter(({ series, capacity }) => series.highest > capacity)
        .map(({ pool, series, capacity }) => (
          <p key={pool} className="fe-notice fe-warn">
            Dispatches claimed up to {series.highest} of {pool} at once, more than the {capacity} that it holds.
          </p>
        ))}
    </RunChart>
  );
}

/** The Work in TERMINAL and in FAILED states, over time. */
export function FinishedChart({ player }: ViewProps): ReactNode {
  const history = useCalmValue(player.history$);
  const lines = useMemo(
    () => [
      { name: "done", series: history.finished.terminal, colour: "--good" },
      { name: "failed", series: history.finished.failed, colour: "--bad" },
    ],
    [history],
  );
  const texts = { title: "Finished", caption: "Work in a final state", whenEmpty: "No Work has finished." };
  return <RunChart {...texts} player={player} history={history} lines={lines} />;
}
