import { at, known } from "../../../common";
import { listNames } from "../../summary/list-names";
import { type Breaker, breakersOf } from "../breakers";
import type { Fault } from "../finding";
import type { Flow } from "../flow";
import type { TracedRun } from "../search/run";
import type { Setup } from "../search/setups";
import type { Lineage, Trace, TracedWork } from "../search/trace";
import type { Trap } from "../search/traps";
import { crossMatches } from "./cross-match";
import { storyOf } from "./story";
import { strandings } from "./stranding";

/** A fault for each station that could route some Work nowhere. */
function unroutables({ snapshot, trace }: TracedRun): Fault[] {
  const actions = new Set(snapshot.unroutable().map(({ workId }) => known(trace.items.get(workId)?.lastAction)));
  return [...actions].map((action) => {
    const { name, kind, inputs } = known(action.station);
    const types = [...new Set(action.inputs.map(({ place }) => place.workType.name))];
    const lack = `${listNames(types)} ${types.length > 1 ? "have" : "has"} no FAILED state`;
    const story = storyOf(
      trace,
      action.inputs,
      [action],
      `${at(action.inputs, 0).name} has nowhere to go, since ${lack}`,
    );
    return {
      code: "unroutable",
      at: name,
      concerns: { workstation: name, outcome: action.result, place: inputs[0]?.id },
      message: `${story} The hosted runtime stops the whole run there.`,
      mend: `Give ${listNames(types)} a FAILED state, or give ${name} an \`${kind === "approval" ? "onRejection" : "onFailure"}\` route.`,
    };
  });
}

/** Whether one Work still goes past a breaker long after that should have taken it. */
function isOutrun({ station: breaker, place, counted, mostVisits }: Breaker, { actions }: Trace): boolean {
  const visits = new Map<Lineage, number>();
  const escapes = new Map<TracedWork, number>();
  for (const { station, inputs } of actions) {
    const taken = station && station !== breaker ? inputs[station.inputs.indexOf(place)] : undefined;
    if (taken && (visits.get(taken.lineage) ?? 0) >= mostVisits) escapes.set(taken, (escapes.get(taken) ?? 0) + 1);
    if (!station || !counted.includes(station)) continue;
    for (const { lineage } of inputs) visits.set(lineage, (visits.get(lineage) ?? 0) + 1);
  }
  return [...escapes.values()].some((count) => count > 2 * mostVisits + 10);
}

/** The structure takes every breaker at its word. One may still lose the Work to a rival, or count the wrong Work. */
function outrunBreakers({ trace }: TracedRun, flow: Flow): Fault[] {
  return breakersOf(flow.net)
    .filter((breaker) => !breaker.station.schedule && isOutrun(breaker, trace))
    .map(({ station, place, counted, mostVisits }) => ({
      code: "unbounded-loop",
      at: place.id,
      cause: station.name,
      concerns: { workstation: counted[0]?.name, place: place.id },
      message: `Work goes round through ${place.id} long past ${mostVisits} visits of ${listNames(counted.map(({ name }) => name))}, and ${station.name} never takes it.`,
      mend:
        station.kind === "logical" && station.inputs.length === 1
          ? "Visits are counted on a workstation's first input. List the Work that loops first at each join on the way."
          : `Make ${station.name} a LOGICAL_MOVE with that one input: only that is sure to go before a worker.`,
    }));
}

/** The faults that one run shows. A run that met a limit would take `run` long to repeat, so it shows only what goes round. */
export function symptomsOf(run: TracedRun, traps: ReadonlyMap<TracedWork, Trap>, setup: Setup, flow: Flow): Fault[] {
  const stranded = strandings(run, traps, setup, flow);
  if (run.status === "limit") return [...stranded, ...outrunBreakers(run, flow)];
  return [...unroutables(run), ...stranded, ...crossMatches(run.trace, setup.workIs !== "made up")];
}
