import { at } from "../../common";
import type { Change } from "../../events";
import { type FactoryGuard, INFERENCE_THROTTLE, type Station } from "../../model";
import { exitName } from "./exits";
import type { Flow } from "./flow";

/** A route or a guard, and whether the search used it. */
export interface CoverageEntry {
  readonly kind: "route" | "guard";
  /** The workstation. */
  readonly at: string;
  /** A route's outcome, such as `rejected` or `label small`; or a guard's type, with the input that it sits on. */
  readonly name: string;
  /** A route was taken; a guard let Work through, or a throttle guard paused its throttle. */
  readonly exercised: boolean;
}

const THROTTLED = "throttle failure";

function guardNames({ definition: { guards = [], inputs = [] } }: Station): string[] {
  const named = (list: readonly FactoryGuard[], where = ""): string[] => list.map(({ type }) => type + where);
  return [
    ...named(guards),
    ...inputs.flatMap((input) => named(input.guards ?? [], ` on ${input.workType}:${input.state}`)),
  ];
}

export class Coverage {
  /** By station: the names of the exits that it took. */
  private readonly taken: readonly Set<string>[];

  constructor(private readonly flow: Flow) {
    this.taken = flow.net.stations.map(() => new Set());
  }

  add(changes: readonly Change[]): void {
    for (const change of changes) {
      if (change.type !== "ended") continue;
      const { result, label, failure } = change.verdict;
      at(this.taken, change.dispatch.station).add(exitName({ result, label, failure: failure?.family }));
    }
  }

  read(): CoverageEntry[] {
    return this.flow.net.stations.flatMap((station) => {
      const taken = at(this.taken, station.index);
      const entry = (kind: CoverageEntry["kind"], name: string, exercised: boolean): CoverageEntry => ({
        kind,
        at: station.name,
        name,
        exercised,
      });
      return [
        ...this.flow.exitsOf(station).map(({ name }) => entry("route", name, taken.has(name))),
        ...guardNames(station).map((name) => entry("guard", name, taken.size > 0)),
        ...station.throttles.map(() => entry("guard", INFERENCE_THROTTLE, taken.has(THROTTLED))),
      ];
    });
  }
}
