import "uplot/dist/uPlot.min.css";
import "./chart.css";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { createPortal } from "react-dom";
import uPlot from "uplot";
import { FONT_FAMILY } from "./font";
import { useColours, useWidth } from "./hooks";

type Values = readonly (number | null)[];

export interface ChartSeries {
  readonly name: string;
  /** One for each of the chart's `x`. */
  readonly values: Values;
  /** A CSS variable. By default each series takes the next colour. */
  readonly colour?: string;
  /** Shaded around the line. */
  readonly interval?: { readonly low: Values; readonly high: Values };
}

export interface Axis {
  readonly label?: string;
  format(value: number): string;
  /** The distances that ticks may lie apart, ascending. */
  readonly increments?: readonly number[];
  /** Where the axis ends, if not at the largest value. */
  readonly max?: number;
}

interface ChartProps {
  /** What a screen reader hears. */
  readonly label: string;
  /** Ascending. */
  readonly x: readonly number[];
  readonly series: readonly ChartSeries[];
  /** Both must keep their identity from render to render, or the chart is made anew. */
  readonly xAxis: Axis;
  readonly yAxis: Axis;
  /** Each value holds until the next, where otherwise points are joined by lines. */
  readonly isStepped?: boolean;
  /** Draws a line at this x. */
  readonly marker?: number;
  onPick?(x: number): void;
}

const HEIGHT_PX = 190;
const COLOUR_COUNT = 8;
const FONT = `12px ${FONT_FAMILY}`;

function colourVariable(series: readonly ChartSeries[], index: number): string {
  return series[index]?.colour ?? `--series-${index % COLOUR_COUNT}`;
}

/** Three columns a series: its values, then the top and the bottom of its interval. */
function columnsOf({ x, series }: ChartProps): uPlot.AlignedData {
  const none = x.map(() => null);
  const columns = series.flatMap(({ values, interval }) => [values, interval?.high ?? none, interval?.low ?? none]);
  return [x, ...columns] as uPlot.AlignedData;
}

function axisOptions({ label, format, increments }: Axis, colour: (variable: string) => string): uPlot.Axis {
  return {
    label,
    font: FONT,
    labelFont: FONT,
    stroke: colour("--muted"),
    grid: { stroke: colour("--sunken"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map(format),
    ...(increments && { incrs: [...increments] }),
  };
}

function plotOptions(props: ChartProps, colour: (variable: string) => string): uPlot.Options {
  const { series, xAxis, yAxis, isStepped } = props;
  const edge: uPlot.Series = { width: 0, points: { show: false } };
  const line = (index: number): uPlot.Series => ({
    stroke: colour(colourVariable(series, index)),
    width: 1.5,
    dash: index < COLOUR_COUNT ? [] : [5, 4],
    points: { show: !isStepped, fill: colour(colourVariable(series, index)) },
    ...(isStepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
  });
  return {
    width: 0,
    height: HEIGHT_PX,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: {
      x: { time: false, range: (_, min, max) => (min === max ? [min, min + 1] : [min, max]) },
      y: { range: (_, __, max) => [0, yAxis.max ?? (max > 0 ? max * 1.1 : 1)] },
    },
    axes: [
      { ...axisOptions(xAxis, colour), space: 80, size: 28 },
      {
        ...axisOptions(yAxis, colour),
        size: (_, ticks) => 16 + 7 * Math.max(3, ...(ticks ?? []).map((t) => t.length)),
      },
    ],
    series: [{}, ...series.flatMap((_, index) => [line(index), { ...edge }, { ...edge }])],
    bands: series.map((_, index) => ({
      series: [3 * index + 2, 3 * index + 3],
      fill: `${colour(colourVariable(series, index))}2e`,
    })),
  };
}

/** A line chart as wide as its parent. Its legend gives the values under the pointer, and hides a line on a click. */
export function Chart(props: ChartProps): ReactNode {
  const { label, x, series, xAxis, yAxis, marker } = props;
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  const colour = useColours();
  const [plot, setPlot] = useState<uPlot>();
  const [hovered, setHovered] = useState<number>();
  const [hidden, setHidden] = useState<ReadonlySet<string>>(new Set());
  const currentProps = useEffectEvent(() => props);

  // biome-ignore lint/correctness/useExhaustiveDependencies: uPlot fixes its axes and series when it is made
  useEffect(() => {
    if (!holder.current) return;
    const hooks = { setCursor: [({ cursor }: uPlot) => setHovered(cursor.idx ?? undefined)] };
    const made = new uPlot({ ...plotOptions(currentProps(), colour), hooks }, undefined, holder.current);
    made.over.addEventListener("click", ({ offsetX }) => currentProps().onPick?.(made.posToVal(offsetX, "x")));
    setPlot(made);
    return () => made.destroy();
  }, [colour, xAxis, yAxis, series.map((_, index) => colourVariable(series, index)).join()]);

  useEffect(() => {
    if (plot?.series.length !== 3 * series.length + 1) return;
    const shown = series.map((one) => (hidden.has(one.name) ? { name: one.name, values: x.map(() => null) } : one));
    plot.setSize({ width, height: HEIGHT_PX });
    plot.setData(columnsOf({ ...currentProps(), series: shown }));
  }, [plot, width, x, series, hidden]);

  const toggle = (name: string): void =>
    setHidden(new Set(hidden.has(name) ? [...hidden].filter((other) => other !== name) : [...hidden, name]));
  const [first = 0, last = first] = [x[0], x.at(-1)];
  const hoveredX = hovered === undefined ? undefined : x[hovered];
  return (
    <figure className="chart">
      <div className="chart-plot" ref={holder} role="img" aria-label={label} />
      {plot &&
        marker !== undefined &&
        last > first &&
        createPortal(
          <div className="chart-marker" style={{ left: `${(100 * (marker - first)) / (last - first)}%` }} />,
          plot.over,
        )}
      <figcaption className="chart-legend row">
        {series.map(({ name, values }, index) => {
          const value = hovered === undefined ? undefined : values[hovered];
          return (
            <button key={name} type="button" aria-pressed={!hidden.has(name)} onClick={() => toggle(name)}>
              <span className="swatch" style={{ background: `var(${colourVariable(series, index)})` }} />
              {name} {typeof value === "number" && <b>{yAxis.format(value)}</b>}
            </button>
          );
        })}
        {hoveredX !== undefined && <span className="muted">at {xAxis.format(hoveredX)}</span>}
      </figcaption>
    </figure>
  );
}
