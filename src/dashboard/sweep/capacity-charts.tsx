import { type ReactNode, useMemo, useState } from "react";
import type { SweepResult } from "../../entries/analysis";
import { Chart } from "../shared/chart";
import { COUNT_AXIS } from "../shared/format";
import { type Line, plotsOf, type VariedPool, variedPools } from "./plots";

/** As many as there are colours. */
const MOST_LINES = 8;

interface ChoiceProps {
  readonly label: string;
  readonly options: readonly (string | number)[];
  readonly chosen: number;
  onChoose(index: number): void;
}

function Choice({ label, options, chosen, onChoose }: ChoiceProps): ReactNode {
  return (
    <label className="row">
      {label}
      <select value={options[chosen]} onChange={({ target }) => onChoose(target.selectedIndex)}>
        {options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}

/** One pool runs along the x axis, a second gets a line for each capacity, and any others are held at one. */
export function CapacityCharts({ result: { points, advice } }: { result: SweepResult }): ReactNode {
  const pools = useMemo(() => variedPools(points), [points]);
  const [alongIndex, setAlongIndex] = useState(0);
  const [heldIndexes, setHeldIndexes] = useState<ReadonlyMap<VariedPool, number>>(new Map());
  const along = pools[alongIndex];
  const xAxis = useMemo(() => ({ ...COUNT_AXIS, label: `Capacity of ${along?.name}` }), [along]);
  if (!along)
    return <p className="notice">Charts need a pool with two capacities or more, as in --vary agents=1,2,4.</p>;

  const lined = pools.find((pool) => pool !== along && pool.capacities.length <= MOST_LINES);
  const held = pools.filter((pool) => pool !== along && pool !== lined);
  const indexOf = (pool: VariedPool): number => heldIndexes.get(pool) ?? pool.capacities.length - 1;
  const shown = points.filter(({ capacities }) =>
    held.every((pool) => capacities[pool.name] === pool.capacities[indexOf(pool)]),
  );
  const lines: Line[] = lined?.capacities.map((capacity) => ({
    name: `${lined.name}=${capacity}`,
    points: shown.filter(({ capacities }) => capacities[lined.name] === capacity),
  })) ?? [{ name: "mean", points: shown }];
  // The advice holds for the other pools at their largest.
  const isAdvised = held.every((pool) => indexOf(pool) === pool.capacities.length - 1);
  const enough = (isAdvised ? advice.find(({ resource }) => resource === along.name)?.enough : undefined) ?? undefined;

  return (
    <>
      <div className="row">
        {pools.length > 1 && (
          <Choice
            label="Chart the capacity of"
            options={pools.map(({ name }) => name)}
            chosen={alongIndex}
            onChoose={setAlongIndex}
          />
        )}
        {held.map((pool) => (
          <Choice
            key={pool.name}
            label={`with ${pool.name} at`}
            options={pool.capacities}
            chosen={indexOf(pool)}
            onChoose={(index) => setHeldIndexes(new Map(heldIndexes).set(pool, index))}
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
              label={`${title}, by the capacity of ${along.name}`}
              x={along.capacities}
              series={series}
              xAxis={xAxis}
              yAxis={yAxis}
              marker={enough}
            />
          </section>
        ))}
      </div>
    </>
  );
}
