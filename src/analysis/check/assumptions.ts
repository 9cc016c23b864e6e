// What a proof takes for granted: each way in which the search is narrower than `run`, where the Factory can feel it.
import type { Station } from "../../model";
import { listNames } from "../summary/list-names";
import { breakersOf } from "./breakers";
import { mayOutlastBreaker, untriedResult } from "./exits";
import type { Flow } from "./flow";
import { allEmitted, firingsOverlap, isSource, MOST_FIRINGS_AT_ONCE } from "./search/contact";
import { comparedFields } from "./search/made-up-work";
import { readsOutput, rulesMatter } from "./search/outcomes";
import type { Ladder } from "./search/setups";
import { drivesSchedule } from "./search/traps";

const when = (applies: unknown, text: string): string[] => (applies ? [text] : []);

const namesOf = (stations: readonly Station[]): string =>
  listNames(
    stations.map(({ name }) => name),
    "or",
  );

function ofMadeUpWork({ ways, copies }: Ladder, { model, net }: Flow): string[] {
  if (!ways) return [];
  const fields = comparedFields(net).filter((field) => field === ".Payload" || field.startsWith(".Tags"));
  const families = ways.flatMap(({ children }) =>
    children.map(
      ({ parent, child }) =>
        `Each ${parent.workType.name} comes with ${copies > 1 ? `one child or ${copies}, as many as the others,` : "one child"} of type ${child.workType.name}.`,
    ),
  );
  return [
    "Each Work sent in has a name and a trace of its own, and depends on none. The partners of a join come together.",
    ...when(fields.length > 0, `It has a ${listNames(fields)}, which only its partners share.`),
    ...new Set(families),
    ...when(
      rulesMatter(model) && model.script.stationRules.flat().some(({ fits }) => fits),
      "No Work is sent in for a rule that selects by name, id, tags or payload.",
    ),
  ];
}

function ofOutcomes({ model, net }: Flow): string[] {
  const never = (verb: string): Station[] => net.stations.filter((station) => untriedResult(station, net) === verb);
  const [sure, silent] = [never("fails"), never("rejects")];
  // A firing that is put back keeps its visits and failures, and the search keeps no firing.
  const counted = breakersOf(net).flatMap((breaker) => breaker.counted);
  const retried = net.stations.filter(
    (one) => isSource(one) && one.kind === "worker" && (counted.includes(one) || mayOutlastBreaker(one, net)),
  );
  return [
    ...when(readsOutput(model), "Workers give no output or feedback but the scenario's, although a guard reads those."),
    ...when(
      sure.length > 0,
      `Unless a rule says so, no dispatch of ${namesOf(sure)} fails or continues, and only an approval rejects.`,
    ),
    ...when(
      silent.length > 0,
      `Unless a rule says so, no dispatch of ${namesOf(silent)} rejects, for lack of a stop token or an envelope; nor does one continue without a route for that.`,
    ),
    ...when(
      retried.length > 0,
      `No firing of ${namesOf(retried)} is tried again after a timeout or a retryable failure.`,
    ),
  ];
}

export function assumptionsOf(ladders: readonly Ladder[], flow: Flow): string[] {
  const { model, net } = flow;
  const setups = ladders.flatMap(({ alone, together }) => [...alone.flat(), ...together]);
  const most = setups[0]?.mostCopies;
  const trimmed = ladders.find(({ together }) => together.some(({ workIs }) => workIs === "part of the given"));
  const stubbed = [...new Set(setups.flatMap((setup) => setup.stubbed.map(({ name }) => name)))];
  const resting = net.places.filter(
    (place) => model.script.parked.has(place.id) || (!place.isFinished && drivesSchedule(place, flow)),
  );
  return [
    ...ladders.flatMap((ladder) => ofMadeUpWork(ladder, flow)),
    ...when(trimmed, `The first ${trimmed?.copies} of each kind of given Work stand for the rest.`),
    allEmitted(model).length > 0
      ? `Workers emit only what the scenario's rules do, and at most ${most} copies of an item.`
      : `Workers emit no Work${stubbed.length > 0 ? `, but for what the guards expect of ${listNames(stubbed)}, every time or never` : ""}.`,
    ...ofOutcomes(flow),
    ...when(
      net.factory.invocationSignature?.parameters?.length,
      "Arguments are the scenario's, or else their defaults.",
    ),
    ...when(net.pools.length > 0, "Pools are as the scenario sets them, or else as declared."),
    "Work starts in the hosted runtime's order. Each dispatch takes some time, and ends; nobody moves Work by hand.",
    ...when(
      net.stations.some(({ schedule }) => schedule),
      `Schedules are on, and keep firing${net.stations.some(isSource) ? "; the bound counts the firings whose Work is unfinished" : ""}.`,
    ),
    ...when(
      net.stations.some(({ definition, inputs }) => definition.cron?.expiryWindow && inputs.length > 0),
      "Work that waits for a schedule is there, with room in its pools, before some firing expires.",
    ),
    ...when(
      net.stations.some((one) => firingsOverlap(one) && !isSource(one)),
      `At most ${MOST_FIRINGS_AT_ONCE} firings of a schedule are used at one instant.`,
    ),
    ...when(
      resting.length > 0,
      `Work may stay in ${listNames(resting.map(({ id }) => id))}, and other Work may wait for it.`,
    ),
  ];
}
