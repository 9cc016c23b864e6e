import uPlot from "uplot";
import type { Axis } from "../common/format";

type Values = readonly (number | null)[];

export interface ChartSeries {
  readonly name: string;
  /** One for each of the chart's `x`. */
  readonly values: Values;
  /** The exact value anywhere, if `values` only sum it up. */
  valueAt?(x: number): number;
  /** A CSS variable. By default each series takes the next colour. */
  readonly colour?: string;
  /** Shaded around the line. */
  readonly interval?: { readonly low: Values; readonly high: Values };
}

export interface PlotShape {
  readonly series: readonly ChartSeries[];
  /** Both must keep their identity from render to render, or the chart is made anew. */
  readonly xAxis: Axis;
  readonly yAxis: Axis;
  /** Each value holds until the next, where otherwise points are joined by lines. */
  readonly isStepped?: boolean;
}

interface Look {
  readonly font: string;
  colour(variable: string): string;
}

/** A canvas cannot read CSS variables, so an element in the chart's place is asked what they come to. */
export function lookOf(element: HTMLElement): Look {
  const style = getComputedStyle(element);
  return {
    font: `12px ${style.fontFamily}`,
    colour(variable) {
      element.style.color = `var(${variable})`;
      return style.color;
    },
  };
}

/** As in chart.css. */
export const HEIGHT_PX = 190;
const COLOUR_COUNT = 8;

export function colourVariable(series: readonly ChartSeries[], index: number): string {
  return series[index]?.colour ?? `--series-${index % COLOUR_COUNT}`;
}

/** Three columns a series: its values, then the top and the bottom of its interval. */
export function columnsOf(x: readonly number[], series: readonly ChartSeries[]): uPlot.AlignedData {
  const none = x.map(() => null);
  const columns = series.flatMap(({ values, interval }) => [values, interval?.high ?? none, interval?.low ?? none]);
  return [x, ...columns] as uPlot.AlignedData;
}

function axisOptions({ label, format, increments }: Axis, { colour, font }: Look): uPlot.Axis {
  return {
    label,
    font,
    labelFont: font,
    stroke: colour("--muted"),
    grid: { stroke: colour("--sunken"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map(format),
    ...(increments && { incrs: [...increments] }),
  };
}

export function plotOptions(props: PlotShape, look: Look): uPlot.Options {
  const { series, xAxis, yAxis, isStepped } = props;
  const { colour } = look;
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
      { ...axisOptions(xAxis, look), space: 80, size: 28 },
      {
        ...axisOptions(yAxis, look),
        size: (_, ticks) => 16 + 7 * Math.max(3, ...(ticks ?? []).map((t) => t.length)),
      },
    ],
    series: [{}, ...series.flatMap((_, index) => [line(index), { ...edge }, { ...edge }])],
    bands: series.map((_, index) => ({
      series: [3 * index + 2, 3 * index + 3],
      fill: `color-mix(in srgb, ${colour(colourVariable(series, index))} 18%, transparent)`,
    })),
  };
}
