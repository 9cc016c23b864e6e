import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import uPlot from "uplot";
import { useWidth } from "../common/hooks";
import { type ChartSeries, colourVariable, columnsOf, HEIGHT_PX, lookOf, type PlotShape, plotOptions } from "./plot";

export type { ChartSeries };

interface ChartProps extends PlotShape {
  /** What a screen reader hears. */
  readonly label: string;
  /** Ascending. */
  readonly x: readonly number[];
  /** Draws a line at this x. */
  readonly marker?: number | undefined;
  /** With it the chart is a slider, whose value is the marker. */
  onPick?(x: number): void;
}

/** The x whose values the legend gives, and those values. A step holds until the next, however near that is. */
function readoutOf({ x, series, isStepped }: ChartProps, near: number): { at: number; values: (number | null)[] } {
  const before = Math.max(
    0,
    x.findLastIndex((one) => one <= near),
  );
  const isNextNearer = !isStepped && (x[before + 1] ?? Infinity) - near < near - (x[before] ?? 0);
  const index = before + Number(isNextNearer);
  const values = series.map((one) => one.valueAt?.(near) ?? one.values[index] ?? null);
  return { at: isStepped ? near : (x[index] ?? near), values };
}

/** A line chart as wide as its parent. Its legend gives the values under the pointer, and hides a line on a click. */
export function Chart(props: ChartProps): ReactNode {
  const { label, x, series, xAxis, yAxis, marker, onPick } = props;
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  const [plot, setPlot] = useState<uPlot>();
  const [area, setArea] = useState<uPlot.BBox>();
  const [hovered, setHovered] = useState<number>();
  const [hidden, setHidden] = useState<ReadonlySet<string>>(new Set());
  const [theme, setTheme] = useState(0);
  const latest = useRef(props);
  useLayoutEffect(() => {
    latest.current = props;
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: uPlot fixes its axes, series and colours when it is made
  useEffect(() => {
    if (!holder.current) return;
    const hooks: uPlot.Hooks.Arrays = {
      setCursor: [(u) => setHovered((u.cursor.left ?? -1) < 0 ? undefined : u.posToVal(u.cursor.left ?? 0, "x"))],
      setSize: [
        ({ over: o }) =>
          setArea({ left: o.offsetLeft, top: o.offsetTop, width: o.clientWidth, height: o.clientHeight }),
      ],
    };
    const made = new uPlot(
      { ...plotOptions(latest.current, lookOf(holder.current)), hooks },
      undefined,
      holder.current,
    );
    made.over.addEventListener("click", ({ offsetX }) => latest.current.onPick?.(made.posToVal(offsetX, "x")));
    setPlot(made);
    return () => made.destroy();
  }, [theme, xAxis, yAxis, series.map((_, index) => colourVariable(series, index)).join()]);

  useEffect(() => {
    if (plot?.series.length !== 3 * series.length + 1) return;
    const shown = series.map((one) => (hidden.has(one.name) ? { name: one.name, values: x.map(() => null) } : one));
    plot.setSize({ width, height: HEIGHT_PX });
    plot.setData(columnsOf(x, shown));
  }, [plot, width, x, series, hidden]);

  const toggle = (name: string): void =>
    setHidden(new Set(hidden.has(name) ? [...hidden].filter((other) => other !== name) : [...hidden, name]));
  const [first = 0, last = first] = [x[0], x.at(-1)];
  const near = hovered ?? (onPick && marker);
  const readout = near === undefined ? undefined : readoutOf(props, near);
  const textOf = (index: number): string => {
    const value = readout?.values[index];
    return typeof value === "number" ? yAxis.format(value) : "";
  };

  function onKeyDown(event: KeyboardEvent): void {
    const at = marker ?? first;
    const targets: Record<string, number> = {
      ArrowLeft: x.findLast((one) => one < at) ?? first,
      ArrowRight: x.find((one) => one > at) ?? last,
      Home: first,
      End: last,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    onPick?.(target);
  }
  const slider = onPick && {
    role: "slider",
    tabIndex: 0,
    "aria-valuemin": first,
    "aria-valuemax": last,
    "aria-valuenow": marker,
    "aria-valuetext": [xAxis.format(readout?.at ?? 0), ...series.map(({ name }, i) => `${name} ${textOf(i)}`)].join(
      ", ",
    ),
    onKeyDown,
  };

  return (
    <figure className="fe-chart" onTransitionEnd={() => setTheme(theme + 1)}>
      <div className="fe-chart-plot" role="img" aria-label={label} {...slider}>
        <div ref={holder} />
        {area && marker !== undefined && last > first && (
          <div
            className="fe-marker"
            style={{
              top: area.top,
              height: area.height,
              left: area.left + area.width * Math.min(1, (marker - first) / (last - first)),
            }}
          />
        )}
      </div>
      <figcaption className="fe-chart-legend fe-row">
        {series.map(({ name }, index) => (
          <button key={name} type="button" aria-pressed={!hidden.has(name)} onClick={() => toggle(name)}>
            <span className="fe-swatch" style={{ background: `var(${colourVariable(series, index)})` }} />
            {name} <b>{textOf(index)}</b>
          </button>
        ))}
        {readout && <span className="fe-muted">at {xAxis.format(readout.at)}</span>}
      </figcaption>
    </figure>
  );
}
