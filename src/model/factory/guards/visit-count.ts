import { known } from "../../../common";
import { type Arguments, isSecret, positiveInteger } from "../arguments";
import { argumentsOver } from "../own-arguments";
import { REDACTED } from "../secrets";
import { countOf } from "../tally";
import { checkStation, type GuardedWork, type GuardType, hasOwnGuard } from "./guard";

/** Holds once the first input has visited a workstation often enough: a loop breaker's guard. */
export const visitCount: GuardType = {
  level: "station",

  check({ workstation, maxVisits = 0, logicalRoundTrip }, site) {
    if (!Number.isInteger(maxVisits) || maxVisits < 1) return "maxVisits must be a whole number of at least 1.";
    const problem = checkStation("workstation", workstation, site);
    if (problem || !logicalRoundTrip) return problem;
    const { workstations = [], maxRawVisits = 0 } = logicalRoundTrip;
    if (workstations.length !== 2) return "logicalRoundTrip.workstations must name exactly two workstations.";
    if (!(maxRawVisits > maxVisits)) return "logicalRoundTrip.maxRawVisits must be greater than maxVisits.";
    return workstations.map((name) => checkStation("logicalRoundTrip.workstations", name, site)).find(Boolean);
  },

  compile(guard, site) {
    if (!site.station.inputs?.length || hasOwnGuard(site, 0)) return [];
    const authored = known(guard.maxVisits);
    const leastUnder = (args: Arguments): number =>
      Math.min(authored, positiveInteger(args, guard.maxVisitsArgument) ?? authored);
    const usual = leastUnder(site.args);
    const names = guard.logicalRoundTrip?.workstations ?? [known(guard.workstation)];
    const [first = 0, second] = names.map((name) => known(site.stationIndexes.get(name)));
    const mostRaw = guard.logicalRoundTrip?.maxRawVisits ?? 0;
    const holds = ({ visits, work }: GuardedWork): boolean => {
      const least = work.args ? leastUnder(argumentsOver(site.args, work.args)) : usual;
      const count = countOf(visits, first);
      if (second === undefined) return count >= least;
      const other = countOf(visits, second);
      return Math.min(count, other) >= least || count + other >= mostRaw;
    };
    const shown = isSecret(guard.maxVisitsArgument, site.args) ? REDACTED : usual;
    const describe = `${shown} ${second === undefined ? "visit" : "round"}${shown === 1 ? "" : "s"} of ${names.join(" and ")}`;
    return [{ kind: "filter", slot: 0, describe, holds }];
  },
};
