import { addTo, at, known } from "../../../common";
import type { Reach } from "../../../kernel";
import type { Place, Station } from "../../../model";
import { listNames } from "../../summary/list-names";
import { type Breaker, breakersOf } from "../breakers";
import { deed } from "../exits";
import type { Fault } from "../finding";
import type { Flow } from "../flow";
import { endlessCycles, type Hop } from "./cycles";

const SUGGESTED_VISITS = 5;

/** The shortest round that starts in `start`. */
function roundFrom(start: Place, hops: readonly Hop[]): Hop[] {
  const leaving = new Map<Place, Hop[]>();
  for (const hop of hops) addTo(leaving, hop.from, hop);
  const arrivals = new Map<Place, Hop>();
  const frontier = [start];
  for (const place of frontier) {
    for (const hop of leaving.get(place) ?? []) {
      if (arrivals.has(hop.to)) continue;
      arrivals.set(hop.to, hop);
      frontier.push(hop.to);
    }
  }
  const round = [known(arrivals.get(start))];
  while (at(round, 0).from !== start) round.unshift(known(arrivals.get(at(round, 0).from)));
  return round;
}

function loopFault(hops: readonly Hop[], reach: Reach, breakers: readonly Breaker[]): Fault {
  const places = new Set(hops.map(({ to }) => to));
  const start = known([...reach.places].find((place) => places.has(place)));
  const round = roundFrom(start, hops);
  const [first, last] = [at(round, 0), at(round, round.length - 1)];
  const tell = ({ station, exit }: Hop): string => deed(station, exit.outcome);
  const told = new Set(round.map(tell));
  const others = [...new Set(hops.filter(({ exit }) => !exit.isSuccess).map(tell))].filter((text) => !told.has(text));
  const idle = breakers
    .filter(({ place }) => round.some(({ from }) => from === place))
    .map(({ station, counted }) => ` ${station.name} counts only ${listNames(counted.map(({ name }) => name))}.`);
  const exit = start.workType.failed?.id ?? "a FAILED state";
  const guard = `{ type: VISIT_COUNT, workstation: ${first.station.name}, maxVisits: ${SUGGESTED_VISITS} }`;
  return {
    code: "unbounded-loop",
    at: start.id,
    cause: last.station.name,
    concerns: { workstation: first.station.name, place: start.id },
    message: [
      `${listNames([...told], "and")}, and the Work is back in ${start.id}. Nothing bounds how often.`,
      others.length > 0 ? ` It also goes round when ${listNames(others, "or")}.` : "",
      ...idle,
    ].join(""),
    mend: `Add a LOGICAL_MOVE from ${start.id} to ${exit} with the guard ${guard}.`,
  };
}

/** Cycles that share a place are one loop, and so is a partner that goes round with one. */
export function unboundedLoops(reach: Reach, flow: Flow): Fault[] {
  const breakers = breakersOf(flow.net);
  const told = new Set<Place | Station>();
  return endlessCycles(reach, breakers, flow)
    .sort((a, b) => b.length - a.length)
    .filter((hops) => {
      if (hops.some(({ to }) => told.has(to)) || hops.every(({ station }) => told.has(station))) return false;
      for (const { to, station } of hops) told.add(to).add(station);
      return true;
    })
    .map((hops) => loopFault(hops, reach, breakers));
}
