import { known } from "../common";
import type { Net } from "../model";
import type { Change } from "./changes";

/** How many events a change is written as, attempts aside, so that a run can number them without making them. */
export function eventCountOf(change: Change, { stations }: Net): number {
  switch (change.type) {
    case "entered":
    case "left":
      return 0;
    case "started":
      if (change.dispatch.number === undefined) return 0;
      return known(stations[change.dispatch.station]).kind === "approval" ? 2 : 1;
    case "requested":
      return 1 + change.relations.length;
    case "opened":
      return 3;
    case "controlled":
      return change.to === "PAUSED" || change.to === "RUNNING" ? 2 : 1;
    case "replaced":
      return change.resize ? 2 : 1;
    default:
      return 1;
  }
}
