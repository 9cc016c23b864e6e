import { useStateObservable } from "@react-rxjs/core";
import { type ReactNode, useMemo } from "react";
import type { Run } from "../model/run";
import { useStore } from "../model/store";
import { Chart, type ChartSeries } from "../shared/chart";
import { COUNT_AXIS, counted, DURATION_AXIS, durationText } from "../shared/format";
import { Panel } from "./panel";

interface Plot {
  readonly title: string;
  readonly caption: string;
  readonly series: readonly ChartSeries[];
  readonly whenEmpty: string;
}

/** About one for each pixel. */
const MAX_POINTS = 600;
const MAX_LINES = 8;

/** Every instant at which something happened or, if those are too many, even intervals. */
function timesOf({ history, endMs }: Run): { timesMs: number[]; intervalMs?: number } {
  const instants = new Set([0]);
  for (const { virtualElapsedMs } of history.boards) {
    if (instants.add(virtualElapsedMs).size <= MAX_POINTS) continue;
    const intervalMs = endMs / MAX_POINTS;
    return { timesMs: Array.from({ length: MAX_POINTS + 1 }, (_, index) => index * intervalMs), intervalMs };
  }
  // A line needs two points, also in a run that took no time.
  return { timesMs: [...instants.add(Math.max(1, endMs))] };
}

/** The highest lines, in their given order, and a note on the others. */
function highest(lines: readonly { name: string; values: number[] }[]): { series: ChartSeries[]; note: string } {
  const raised = lines.map((line) => ({ line, peak: Math.max(...line.values) })).filter(({ peak }) => peak > 0);
  const kept = new Set(raised.toSorted((a, b) => b.peak - a.peak).slice(0, MAX_LINES));
  const note = raised.length > kept.size ? `, without ${counted(raised.length - kept.size, "lower line")}` : "";
  return { series: raised.filter((one) => kept.has(one)).map(({ line }) => line), note };
}

function plotsOf(run: Run): { timesMs: number[]; plots: Plot[] } {
  const { places, stateTypes, pools, finished } = run.history;
  const { timesMs, intervalMs } = timesOf(run);
  const grain = intervalMs ? `, peak of each ${durationText(intervalMs)}` : "";
  const queues = highest(
    [...places]
      .filter(([place]) => !Object.hasOwn(finished, stateTypes.get(place) ?? ""))
      .map(([name, series]) => ({ name, values: series.peaks(timesMs) })),
  );
  const use = highest(
    run.totals.resources.map(({ name, capacity }) => ({
      name: `${name} (of ${capacity})`,
      values: pools.get(name)?.peaks(timesMs) ?? [],
    })),
  );
  const ended = [
    { name: "done", values: finished.TERMINAL.peaks(timesMs), colour: "--good" },
    { name: "failed", values: finished.FAILED.peaks(timesMs), colour: "--bad" },
  ].filter(({ values }) => values.some(Boolean));
  const plots = [
    {
      title: "Queues",
      caption: `Work waiting${grain}${queues.note}`,
      ...queues,
      whenEmpty: "No Work has had to wait.",
    },
    { title: "Pools", caption: `Units in use${grain}${use.note}`, ...use, whenEmpty: "No pool has been used." },
    { title: "Finished", caption: "Work in a final state", series: ended, whenEmpty: "No Work has finished." },
  ];
  return { timesMs, plots: plots.filter(({ title }) => title !== "Pools" || pools.size > 0) };
}

export function Charts(): ReactNode {
  const store = useStore();
  const { run, atMs } = useStateObservable(store.moment$);
  const { timesMs, plots } = useMemo(() => plotsOf(run), [run]);
  return (
    <div className="charts">
      {plots.map(({ title, caption, series, whenEmpty }) => (
        <Panel key={title} title={title} aside={caption}>
          {series.length === 0 ? (
            <p className="empty">{whenEmpty}</p>
          ) : (
            <Chart
              label={`${caption}, over time`}
              x={timesMs}
              series={series}
              xAxis={DURATION_AXIS}
              yAxis={COUNT_AXIS}
              isStepped
              marker={atMs}
              onPick={(pickedMs) => store.seek(Math.round(pickedMs))}
            />
          )}
        </Panel>
      ))}
    </div>
  );
}
