import { type ReactNode, useState } from "react";
import { DURATION_AXIS, NUMBER_AXIS, SHARE_AXIS } from "../../react";
import { type Axis, Chart } from "../shared/chart";
import { Choice, MOST_LINES } from "./choice";
import type { Distribution, PlanPageData } from "./report";

/** For each time and cost, the share of the runs that were done within it. A run that never ends keeps a curve low. */
export function DistributionCharts({
  distributions: { time, cost, deadlineMs, budget },
  pointNames,
}: Pick<PlanPageData, "distributions" | "pointNames">): ReactNode {
  const [chosen, setChosen] = useState(0);
  const areMany = pointNames.length > MOST_LINES;
  const shown = areMany ? [chosen] : [...pointNames.keys()];

  function card(title: string, target: string, axis: Axis, distribution?: Distribution, marker?: number): ReactNode {
    if (!distribution) return null;
    const { x, shares } = distribution;
    const isMarked = marker !== undefined && marker <= (x.at(-1) ?? 0);
    const series = shown.map((index) => ({ name: pointNames[index] ?? "", values: shares[index] ?? [] }));
    return (
      <section className="card">
        <h2>{title}</h2>
        <Chart
          label={title}
          x={x}
          series={series}
          xAxis={axis}
          yAxis={SHARE_AXIS}
          isStepped
          marker={isMarked ? marker : undefined}
        />
        {isMarked && <p className="muted">The upright line is the {target}.</p>}
      </section>
    );
  }

  if (!time && !cost) return null;
  return (
    <>
      {areMany && <Choice label="Distribution at" options={pointNames} chosen={chosen} onChoose={setChosen} />}
      <div className="columns">
        {card("Runs done within a time", "deadline", DURATION_AXIS, time, deadlineMs)}
        {card("Runs done within a cost", "budget", NUMBER_AXIS, cost, budget)}
      </div>
    </>
  );
}
