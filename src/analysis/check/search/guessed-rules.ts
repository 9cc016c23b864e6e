import { at } from "../../../common";
import {
  type BatchTemplate,
  DEFAULT_DURATION_MS,
  type ScenarioOutcome,
  type ScenarioRule,
  type Station,
} from "../../../model";
import type { ExpectedWork } from "../../summary/planners";
import type { Flow } from "../flow";
import { madeUpName } from "./made-up-work";

/** How many stations each place is from a TERMINAL one, by successes alone. */
function distancesToEnd(flow: Flow): Map<unknown, number> {
  const distances = new Map(flow.net.places.filter(({ type }) => type === "TERMINAL").map((place) => [place, 0]));
  for (const [place, distance] of distances) {
    for (const station of flow.producersOf(place)) {
      const leadsHere = flow
        .exitsOf(station)
        .some(({ isSuccess, routes }) => isSuccess && routes.some((route) => route.place === place));
      for (const input of leadsHere ? station.inputs : [])
        if (!distances.has(input)) distances.set(input, distance + 1);
    }
  }
  return distances;
}

/** The label that ends Work soonest, unless that is the default one. A classifier's first label may loop. */
function betterLabel({ routes }: Station, distances: ReadonlyMap<unknown, number>): string | undefined {
  const far = distances.size;
  const labels = [...routes.labels].map(([label, outputs]) => ({
    label,
    distance: Math.max(...outputs.map(({ place }) => distances.get(place) ?? far)),
  }));
  const [best] = labels.toSorted((a, b) => a.distance - b.distance);
  return best === labels[0] ? undefined : best?.label;
}

function stub(expected: readonly ExpectedWork[], max: number): BatchTemplate {
  const works = expected.flatMap(({ workType: { name, initial }, isNamesake }) =>
    !initial
      ? []
      : isNamesake
        ? { name: "{lead}", workTypeName: name }
        : { name: madeUpName(initial, "{n}"), workTypeName: name, count: { min: 1, max } },
  );
  return { works };
}

/** Rules for the stations that the scenario leaves to the default outcome, where that would not go well. */
export function guessedRules(flow: Flow, stubbed: readonly Station[], mostEmitted: number): ScenarioRule[] {
  const { net, script, scenario } = flow.model;
  const distances = distancesToEnd(flow);
  return net.stations.flatMap((station) => {
    const fallback = at(script.stationRules, station.index).at(-1)?.rule;
    if (!fallback || fallback.id !== undefined) return [];
    const { authored } = at(fallback.outcomes, 0);
    const { deadlineMs = Infinity } = station;
    const label = (authored.label ?? authored.output) === undefined ? betterLabel(station, distances) : undefined;
    const guess: ScenarioOutcome = {
      ...(label !== undefined && { label }),
      ...(!scenario.unmatched && deadlineMs < DEFAULT_DURATION_MS && { durationMs: deadlineMs }),
      ...(stubbed.includes(station) && { spawn: stub(flow.silentPlanners.get(station) ?? [], mostEmitted) }),
    };
    if (Object.keys(guess).length === 0) return [];
    return { selector: { workstation: station.name }, outcomes: [{ ...authored, ...guess }] };
  });
}
