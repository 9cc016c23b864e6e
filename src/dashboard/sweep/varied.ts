import type { SweepPoint } from "../../entries/analysis";
import { COUNT_AXIS, NUMBER_AXIS } from "../../react";
import type { Axis } from "../shared/chart";

type Value = number | string | undefined;

/** A setting with two values or more. */
export interface Varied {
  readonly name: string;
  /** Such as `capacity of agents`. */
  readonly title: string;
  readonly isPool: boolean;
  /** In the order of the points. */
  readonly values: readonly (number | string)[];
  /** Where each lies on `axis`. */
  readonly x: readonly number[];
  readonly axis: Axis;
  valueAt(point: SweepPoint): Value;
}

export function variedIn(points: readonly SweepPoint[]): Varied[] {
  function varied(name: string, title: string, numbers: Axis | undefined, valueAt: Varied["valueAt"]): Varied {
    const values = [...new Set(points.flatMap((point) => valueAt(point) ?? []))];
    const axis = numbers ?? { format: (index: number) => String(values[index] ?? ""), increments: [1] };
    const label = title.charAt(0).toUpperCase() + title.slice(1);
    const x = numbers ? values.map(Number) : [...values.keys()];
    return { name, title, isPool: numbers === COUNT_AXIS, values, x, axis: { ...axis, label }, valueAt };
  }
  const { capacities = {}, speeds = {}, args = {} } = points[0] ?? {};
  return [
    ...Object.keys(capacities).map((key) =>
      varied(key, `capacity of ${key}`, COUNT_AXIS, (one) => one.capacities[key]),
    ),
    ...Object.keys(speeds).map((key) =>
      varied(`${key} speed`, `speed of ${key}`, NUMBER_AXIS, (one) => one.speeds?.[key]),
    ),
    varied("load", "load", NUMBER_AXIS, ({ load }) => load),
    ...Object.keys(args).map((key) => varied(key, `value of ${key}`, undefined, (one) => one.args?.[key])),
  ].filter(({ values }) => values.length > 1);
}
