import { at } from "../../../common";
import type { Reach } from "../../../kernel";
import type { Place, Station } from "../../../model";
import { listNames } from "../../summary/list-names";
import type { Fault } from "../finding";
import type { Flow } from "../flow";
import { isPoller } from "../ways-in";

function isSource(station: Station): boolean {
  return isPoller(station) || (station.schedule !== undefined && station.inputs.length === 0);
}

/** What submitted Work in `starts`, the schedules and the pollers can lead to. */
export function reachFrom(starts: readonly Place[], flow: Flow): Reach {
  const sources = flow.net.stations.filter(isSource);
  const timed = flow.net.stations
    .filter(({ schedule }) => schedule?.kind === "controller")
    .flatMap((station) => flow.outputsOf(station).flatMap(({ workType }) => workType.places.get("skipped") ?? []));
  const { places, stations } = flow.reach([...starts, ...sources.flatMap((s) => flow.outputsOf(s)), ...timed]);
  return { places, stations: new Set([...sources, ...stations]) };
}

export function noConsumer(place: Place, flow: Flow): Fault {
  const senders = flow.producersOf(place).map(({ name }) => name);
  const source = senders.length > 0 ? `comes there from ${listNames(senders)}` : "is submitted there";
  return {
    code: "no-consumer",
    at: place.id,
    concerns: { place: place.id },
    message: `No workstation takes Work from ${place.id}, which is not a finished state. Work ${source}, and stays.`,
    mend: `Add a workstation that takes it, or make ${place.state} a TERMINAL or FAILED state. If Work is meant to rest there, list ${place.id} under the scenario's \`parked\`.`,
  };
}

export function deadEnds({ places }: Reach, flow: Flow): Fault[] {
  const { parked } = flow.model.script;
  return flow.net.places
    .filter((place) => places.has(place) && !place.isFinished && !parked.has(place.id))
    .filter((place) => flow.consumersOf(place).length === 0)
    .map((place) => noConsumer(place, flow));
}

function unreachable(station: Station, empty: Place | undefined, followers: readonly Station[]): Fault {
  const why = empty ? `no Work ever gets to ${empty.id}` : "it has neither inputs nor a schedule";
  const rest = followers.length > 0 ? ` So neither can ${listNames(followers.map(({ name }) => name))}.` : "";
  return {
    code: "unreachable-workstation",
    at: station.name,
    cause: empty?.id,
    message: `${station.name} can never start: ${why}.${rest}`,
    mend: empty
      ? `Route Work to ${empty.id}, correct the input, or remove the workstation. If Work is submitted straight into that state, give a scenario that does so.`
      : "Give it an input or a `cron`, or remove it.",
  };
}

/** Of the stations that one gap cuts off, only the first is a finding. Anyone may submit to an INITIAL state. */
export function unreachableStations(reached: Reach, flow: Flow): Fault[] {
  const { places, stations } = flow.net;
  let reach = reachFrom([...reached.places, ...places.filter(({ type }) => type === "INITIAL")], flow);
  const emptyInputs = ({ inputs }: Station): Place[] => inputs.filter((place) => !reach.places.has(place));
  const isFirst = (station: Station): boolean =>
    emptyInputs(station).every((place) => flow.producersOf(place).every((producer) => producer === station));
  const told = new Set(reach.stations);
  const faults: Fault[] = [];
  for (;;) {
    const cutOff = stations.filter((station) => !told.has(station));
    if (cutOff.length === 0) return faults;
    const first = cutOff.find(isFirst) ?? at(cutOff, 0);
    const empty = emptyInputs(first);
    reach = flow.reach([...reach.places, ...empty, ...flow.outputsOf(first)]);
    const followers = cutOff.filter((station) => station !== first && reach.stations.has(station));
    for (const station of [first, ...followers]) told.add(station);
    faults.push(unreachable(first, empty[0], followers));
  }
}
