import { type ReactNode, useMemo, useState } from "react";
import type { SweepResult } from "../../entries/analysis";
import { Chart } from "../shared/chart";
import { Choice, MOST_LINES } from "./choice";
import { type Line, plotsOf } from "./plots";
import { type Varied, variedIn } from "./varied";

/** One setting runs along the x axis, a second gets a line for each value, and any others are held at one. */
export function AxisCharts({ points, advice }: Pick<SweepResult, "points" | "advice">): ReactNode {
  const all = useMemo(() => variedIn(points), [points]);
  const [alongIndex, setAlongIndex] = useState(0);
  const [heldIndexes, setHeldIndexes] = useState<ReadonlyMap<Varied, number>>(new Map());
  const along = all[alongIndex];
  if (!along) return null;

  const lined = all.find((one) => one !== along && one.values.length <= MOST_LINES);
  const held = all.filter((one) => one !== along && one !== lined);
  const indexOf = (one: Varied): number => heldIndexes.get(one) ?? one.values.length - 1;
  const shown = points.filter((point) => held.every((one) => one.valueAt(point) === one.values[indexOf(one)]));
  const lines: Line[] = lined?.values.map((value) => ({
    name: `${lined.name}=${value}`,
    points: shown.filter((point) => lined.valueAt(point) === value),
  })) ?? [{ name: "mean", points: shown }];
  // Advice holds for the other pools at their largest, and for one value of all else.
  const isAdvised = all.every((one) => one.isPool) && held.every((one) => indexOf(one) === one.values.length - 1);
  const enough = (isAdvised ? advice.find(({ resource }) => resource === along.name)?.enough : undefined) ?? undefined;

  return (
    <>
      <div className="row">
        {all.length > 1 && (
          <Choice
            label="Chart against"
            options={all.map(({ name }) => name)}
            chosen={alongIndex}
            onChoose={setAlongIndex}
          />
        )}
        {held.map((one) => (
          <Choice
            key={one.title}
            label={`with ${one.name} at`}
            options={one.values}
            chosen={indexOf(one)}
            onChoose={(index) => setHeldIndexes(new Map(heldIndexes).set(one, index))}
          />
        ))}
        <span className="muted">
          Shading is the 95% interval.{enough !== undefined && " Past the upright line, more capacity stops helping."}
        </span>
      </div>
      <div className="columns">
        {plotsOf(lines).map(({ title, yAxis, series }) => (
          <section key={title} className="card">
            <h2>{title}</h2>
            <Chart
              label={`${title}, by the ${along.title}`}
              x={along.x}
              series={series}
              xAxis={along.axis}
              yAxis={yAxis}
              marker={enough}
            />
          </section>
        ))}
      </div>
    </>
  );
}
