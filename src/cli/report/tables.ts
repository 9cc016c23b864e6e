import type { Metrics, OutcomeCounts, ResourceMetrics, WorkstationMetrics, WorkTypeMetrics } from "../../../operators";
import { countText } from "../../common";
import { durationText, percentText } from "../terminal/format";
import { type Column, table } from "../terminal/table";

const NONE = "-";
const MOST_IDLE_ROWS = 8;
const OUTCOME_HEADINGS = new Map<keyof OutcomeCounts, string>([
  ["ACCEPTED", "Accepted"],
  ["CONTINUE", "Continued"],
  ["REJECTED", "Rejected"],
  ["FAILED", "Failed"],
]);

function isInUse({ dispatches, waitMs }: WorkstationMetrics): boolean {
  return dispatches > 0 || waitMs.mean > 0;
}

/** An outcome that never occurred gets no column, and stations that no Work came to get rows only if they are few. */
export function workstationTable({ workstations }: Pick<Metrics, "workstations">): string[] {
  const ifFired = (heading: string, text: (row: WorkstationMetrics) => string): Column<WorkstationMetrics> => ({
    heading,
    cell: (row) => (row.dispatches > 0 ? text(row) : NONE),
  });
  const wait = (heading: string, key: "mean" | "p95"): Column<WorkstationMetrics> => ({
    heading,
    cell: (row) => (isInUse(row) ? durationText(row.waitMs[key]) : NONE),
  });
  const outcomes = [...OUTCOME_HEADINGS].filter(([key]) => workstations.some(({ outcomes }) => outcomes[key]));
  const fired = workstations.filter(isInUse);
  const idle = workstations.length - fired.length;
  const lines = table(
    [
      { heading: "Workstation", cell: ({ name }) => name },
      { heading: "Dispatches", cell: ({ dispatches }) => countText(dispatches) },
      ...outcomes.map(([key, heading]) => ifFired(heading, ({ outcomes }) => countText(outcomes[key] ?? 0))),
      wait("Mean wait", "mean"),
      wait("p95 wait", "p95"),
      ifFired("Busy", ({ busyMs }) => durationText(busyMs)),
    ],
    idle > MOST_IDLE_ROWS ? fired : workstations,
  );
  return idle > MOST_IDLE_ROWS ? [...lines, `(${countText(idle)} workstations never fired)`] : lines;
}

export function poolTable({ resources }: Pick<Metrics, "resources">): string[] {
  return table<ResourceMetrics>(
    [
      { heading: "Pool", cell: ({ name }) => name },
      { heading: "Capacity", cell: ({ capacity }) => countText(capacity) },
      { heading: "Peak", cell: ({ peak }) => countText(peak) },
      { heading: "Utilization", cell: ({ utilization }) => percentText(utilization) },
    ],
    resources,
  );
}

/** A type that had no Work gets no row. */
export function workTypeTable({ workTypes, places }: Pick<Metrics, "workTypes" | "places">): string[] {
  const leadTime = (heading: string, key: keyof WorkTypeMetrics["leadTimeMs"]): Column<WorkTypeMetrics> => ({
    heading,
    cell: ({ finished, unfinished, leadTimeMs }) => (finished + unfinished > 0 ? durationText(leadTimeMs[key]) : NONE),
  });
  const occupied = places.filter(({ count }) => count > 0);
  const statesOf = ({ name }: WorkTypeMetrics): string =>
    occupied
      .filter(({ place }) => place.startsWith(`${name}:`))
      .map(({ place, count }) => `${countText(count)} ${place.slice(name.length + 1)}`)
      .join(", ");
  return table(
    [
      { heading: "Work type", cell: ({ name }) => name },
      { heading: "Finished", cell: ({ finished }) => countText(finished) },
      { heading: "Unfinished", cell: ({ unfinished }) => countText(unfinished) },
      leadTime("Mean lead time", "mean"),
      leadTime("p95", "p95"),
      { heading: "States at the end", align: "left", cell: statesOf },
    ],
    workTypes.filter((type) => type.finished + type.unfinished > 0 || statesOf(type) !== ""),
  );
}
