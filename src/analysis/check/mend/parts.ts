import { at } from "../../../common";
import {
  type FactoryGuard,
  type FactoryRoute,
  isObserved,
  type Net,
  type Place,
  placeAt,
  type Station,
  type WorkType,
} from "../../../model";
import { append, type Candidate } from "./edits";

export const TIES = ["SAME_NAME", "SAME_TRACE_ID"] as const;

export function routeTo({ workType, state }: Place, guard?: FactoryGuard): FactoryRoute {
  return { workType: workType.name, state, ...(guard && { guards: [guard] }) };
}

function unusedName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let copy = 2; isTaken(name); copy++) name = `${wanted}-${copy}`;
  return name;
}

/** Where Work of a type fails, and the mend that makes that place if there is none. */
export function failedState(workType: WorkType, { factory }: Net): Candidate & { readonly route: FactoryRoute } {
  if (workType.failed) return { route: routeTo(workType.failed), summary: "", edits: [] };
  const state = unusedName("failed", (name) => workType.places.has(name));
  const index = (factory.workTypes ?? []).findIndex(({ name }) => name === workType.name);
  return {
    route: { workType: workType.name, state },
    summary: `Give ${workType.name} the FAILED state ${state}.`,
    edits: [append(["workTypes", index, "states"], { name: state, type: "FAILED" })],
  };
}

/** A LOGICAL_MOVE that fails the Work in `place`. `rest` has its guards, and any other input, which stays where it is. */
export function failingMove(
  wantedName: string,
  place: Place,
  rest: { guards?: readonly FactoryGuard[] | undefined; beside?: FactoryRoute; when: string },
  net: Net,
): Candidate {
  const { guards, beside, when } = rest;
  const name = unusedName(wantedName, (one) =>
    net.stations.some(({ definition }) => [definition.name, definition.id].includes(one)),
  );
  const { route, summary, edits } = failedState(place.workType, net);
  const stays = beside && !isObserved(beside) ? [{ workType: beside.workType, state: beside.state }] : [];
  const move = {
    name,
    type: "LOGICAL_MOVE",
    ...(guards && { guards }),
    inputs: [routeTo(place), ...(beside ? [beside] : [])],
    outputs: [route, ...stays],
  };
  return {
    summary:
      `${summary} Add ${name}, a LOGICAL_MOVE that sends Work from ${place.id} to ${route.workType}:${route.state} ${when}.`.trim(),
    edits: [...edits, append(["workstations"], move)],
  };
}

/** Ties each free input of a join to its first. Undefined if it has none. */
export function tiedJoin({ index, name, definition, isGated }: Station, type: string, net: Net): Candidate | undefined {
  const inputs = definition.inputs ?? [];
  const consumed = inputs.filter((input) => !isObserved(input));
  if (consumed.length < 2) return undefined;
  const lead = at(consumed, 0);
  const isTied = ({ guards, workType }: FactoryRoute): boolean =>
    Boolean(guards?.length) || lead.guards?.[0]?.matchInput === workType;
  const free = consumed.slice(1).filter((input) => !isTied(input));
  if (free.length === 0) return undefined;
  // A guard on the last unguarded INITIAL input would turn dependencies off, so the lead bears that one's instead.
  const isGate = (input: FactoryRoute): boolean => placeAt(net, input).type === "INITIAL";
  const gate = isGated && !isGate(lead) && !lead.guards?.length ? free.find(isGate) : undefined;
  const ties = free.map((input) => (input === gate ? { input: lead, peer: input } : { input, peer: lead }));
  return {
    summary: `Guard the ${ties.map(({ input }) => input.workType).join(" and the ")} input of ${name} with ${type}.`,
    edits: ties.map(({ input, peer }) => ({
      path: ["workstations", index, "inputs", inputs.indexOf(input), "guards"],
      value: [{ type, matchInput: peer.workType }],
    })),
  };
}
