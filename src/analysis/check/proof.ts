import { listNames } from "../summary/list-names";
import type { Flow } from "./flow";
import { allEmitted, isSource } from "./search/contact";
import type { Search } from "./search/search";
import type { Ladder } from "./search/setups";
import { drivesSchedule } from "./search/traps";

/** Whether Work can be stranded or left unroutable. */
export interface Proof {
  /** `proved` that it cannot; `refuted` by a finding's scenario; or `open`. */
  readonly verdict: "proved" | "refuted" | "open";
  /** How many Work of each way in it covers. */
  readonly works: number;
  readonly states: number;
  /** Why not every state was judged, and what was. Always there if it is `open`. */
  readonly reason?: string;
  /** What it takes for granted. */
  readonly assumptions: readonly string[];
}

function assumptionsOf(ladders: readonly Ladder[], flow: Flow): string[] {
  const { model, net } = flow;
  const setups = ladders.flatMap(({ alone, together }) => [...alone.flat(), ...together]);
  const most = setups[0]?.mostCopies;
  const trimmed = ladders.find(({ together }) => together.some(({ workIs }) => workIs === "part of the given"));
  const stubbed = [...new Set(setups.flatMap((setup) => setup.stubbed.map(({ name }) => name)))];
  const resting = net.places.filter(
    (place) => model.script.parked.has(place.id) || (!place.isFinished && drivesSchedule(place, flow)),
  );
  const when = (applies: unknown, text: string): string[] => (applies ? [text] : []);
  return [
    ...when(
      setups.some(({ workIs }) => workIs === "made up"),
      "Each Work sent in has a name and a trace of its own, and depends on none. The partners of a join come together.",
    ),
    ...when(trimmed, `The first ${trimmed?.copies} of each kind of given Work stand for the rest.`),
    allEmitted(model).length > 0
      ? `Workers emit only what the scenario's rules do, and at most ${most} copies of an item.`
      : `Workers emit no Work${stubbed.length > 0 ? `, but for what the guards expect of ${listNames(stubbed)}` : ""}.`,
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
      resting.length > 0,
      `Work may stay in ${listNames(resting.map(({ id }) => id))}, and other Work may wait for it.`,
    ),
  ];
}

export function proofOf(search: Search, ladders: readonly Ladder[], works: number, flow: Flow): Proof {
  const { gaps, states, isRefuted, coversOneAlone } = search;
  const covered = coversOneAlone
    ? "Every state of one Work alone was judged."
    : "Only the shorter runs were all judged.";
  const why = [...gaps].join(", and ");
  return {
    verdict: isRefuted ? "refuted" : why ? "open" : "proved",
    works,
    states,
    ...(why && { reason: `${why.charAt(0).toUpperCase()}${why.slice(1)}. ${covered}` }),
    assumptions: assumptionsOf(ladders, flow),
  };
}
