import { at } from "../../../common";
import type { Place, Station } from "../../../model";
import { listNames } from "../../summary/list-names";
import { emittedBatches, nameTies } from "../../summary/stations";
import { markerSources } from "../exits";
import type { Fault } from "../finding";
import { type Flow, observedBy } from "../flow";
import { isPoller } from "../kits";
import type { TracedRun } from "../search/run";
import type { Stage } from "../search/stages";
import { ancestry, type Item } from "../search/trace";
import { indefinite, storyOf } from "./story";
import { joinsKin, type Wait, wantedBy } from "./waits";

type Loss = Extract<Wait, { kind: "lost" }>;

interface Scene {
  readonly run: TracedRun;
  readonly stage: Stage;
  readonly flow: Flow;
}

/** The station that a Work in `place` is meant for: rather one that goes on than one that mends a failure. */
function mainConsumer(place: Place, flow: Flow): Station {
  const rank = (station: Station): number => {
    const others = [...station.inputs.filter((input) => input !== place), ...observedBy(station, flow.net)];
    return others.length === 0 ? 2 : Number(others.some(({ type }) => type === "FAILED"));
  };
  return at(
    flow.consumersOf(place).toSorted((a, b) => rank(a) - rank(b)),
    0,
  );
}

/** `a task of its name`. */
function awaited({ place }: Item, { other, requiredState }: Loss, flow: Flow): string {
  if (other && requiredState !== undefined) return `${other.name} to be in ${requiredState}`;
  const station = mainConsumer(place, flow);
  const [child] = observedBy(station, flow.net);
  if (child) return `${child.type === "FAILED" ? "a child" : "its children"} in ${child.id}`;
  const partners = station.inputs.filter((_, slot) => slot !== station.inputs.indexOf(place));
  const partner = partners.find(({ workType }) => workType === other?.place.workType) ?? partners[0];
  if (!partner) return `${listNames(station.constraints.map(({ describe }) => describe))}, which ${station.name} needs`;
  const type = indefinite(partner.workType.name);
  const tie = station.constraints.find(({ kind }) => kind === "equal");
  if (nameTies(station).length > 0) return `${type} of its name`;
  return tie?.kind === "equal" ? `${type} with its ${tie.field}` : `${type} in ${partner.state}`;
}

function whereabouts(other: Item, waiting: Item, flow: Flow): string {
  const { place, isOnBoard, lastTurn, name } = other;
  const subject = name === waiting.name ? `Its ${place.workType.name}` : `The ${place.workType.name} ${name}`;
  if (!isOnBoard) return ` ${subject} left the board at ${lastTurn?.station?.name}.`;
  const routes = flow.producersOf(place).filter((station) => station !== lastTurn?.station);
  const rest = routes.length > 0 ? `, where ${listNames(routes.map((station) => station.name))} can also send it` : "";
  return ` ${subject} is in ${place.id}${rest}.`;
}

function mendOf({ name, place, lastTurn }: Item, { other, requiredState }: Loss, flow: Flow): string {
  const { workType } = place;
  const exit = workType.failed?.id ?? "a FAILED state";
  if (other && requiredState !== undefined) {
    return other.place.type === "FAILED" && !workType.failed
      ? `Give ${workType.name} a FAILED state, so that it fails with what it depends on.`
      : `Depend on a state in which ${other.name} always ends, and stays.`;
  }
  const station = mainConsumer(place, flow);
  if (!other) {
    const mover = lastTurn?.station?.name;
    if (lastTurn?.station && markerSources(lastTurn.station).length > 0) {
      return `A spawnedBy guard holds once for each accepted dispatch of its planner. Send the ${workType.name} back to that, or drop spawnedBy.`;
    }
    return mover === undefined
      ? `Submit it with what ${station.name} needs, or in another state.`
      : `Have ${mover} also make what ${station.name} needs, or send the ${workType.name} elsewhere.`;
  }
  if (!other.isOnBoard) {
    return `Have ${other.lastTurn?.station?.name} route the ${other.place.workType.name} on, and take the ${workType.name} out of ${place.id} with it.`;
  }
  if (observedBy(station, flow.net).length > 0) {
    const guard = other.place.type === "TERMINAL" ? "ALL_CHILDREN_COMPLETE" : "ANY_CHILD_FAILED";
    return `Add a LOGICAL_MOVE that takes ${place.id}, with ${guard} on an input ${other.place.id}.`;
  }
  const guard = other.name === name ? " under SAME_NAME" : "";
  return `Add a LOGICAL_MOVE that takes ${place.id} with ${other.place.id}${guard}, and sends the ${workType.name} to ${exit}.`;
}

/** For a parent that has no children: the last worker that had it, if the scenario has that one emit nothing. */
function childlessFrom({ place, lineage, stays }: Item, { run, flow }: Scene): Station | undefined {
  const awaitsChildren = flow.consumersOf(place).some((station) => observedBy(station, flow.net).length > 0);
  if (!awaitsChildren || [...run.trace.items.values()].some((item) => item.lineage.parent === lineage))
    return undefined;
  const worker = stays.findLast(({ endedBy }) => endedBy?.station?.kind === "worker")?.endedBy;
  const station = worker?.isSuccess ? worker.station : undefined;
  return station && emittedBatches(station, flow.model).length === 0 ? station : undefined;
}

/** A station that could have supplied the missing Work, had the scenario said what it emits or polls. */
function silentSource(item: Item, scene: Scene): Station | undefined {
  const { run, flow } = scene;
  const sources = flow.upstream(wantedBy(item.place, flow));
  const supplies = (station: Station): boolean => flow.emittedBy(station).some((output) => sources.has(output));
  const polls = (station: Station): boolean =>
    isPoller(station) &&
    !run.scenario.arrivals?.length &&
    flow.outputsOf(station).some((output) => sources.has(output));
  return [...flow.silentPlanners.keys()].find(supplies) ?? flow.net.stations.find(polls) ?? childlessFrom(item, scene);
}

function guessAbout(items: readonly Item[], { stage }: Scene): string | undefined {
  const origins = items.flatMap(({ lineage }) => ancestry(lineage).map(({ origin }) => origin));
  return origins.map((origin) => stage.guesses.get(origin)).find((guess) => guess !== undefined);
}

/** The Work that never came could not be made of this Work, so that it had to be submitted. */
function awaitsOutsider({ place, lineage }: Item, flow: Flow): boolean {
  const wanted = wantedBy(place, flow);
  const own = flow.reach([lineage.origin]).places;
  const isSubmitted = [...flow.upstream(wanted)].some(({ type }) => type === "INITIAL");
  return isSubmitted && wanted.some((other) => other.workType === place.workType || !own.has(other));
}

/** Undefined if all that the run shows is a flaw in the Work that the search made up. */
export function strandedFault(item: Item, loss: Loss, scene: Scene): Fault | undefined {
  const { run, stage, flow } = scene;
  const { other } = loss;
  const { place, lastTurn } = item;
  const involved = other ? [item, other] : [item];
  const silent = other ? undefined : silentSource(item, scene);
  const isUnfed = silent && !stage.stubbed.includes(silent);
  const lacksOutsider = !other && !isUnfed && stage.kits && awaitsOutsider(item, flow);
  if (lacksOutsider && !flow.consumersOf(place).some(joinsKin)) return undefined;

  // How guessed Work ends once its parent has gone depends on just what the guess leaves out, such as its relations.
  if (other && stage.guesses.has(item.lineage.origin) && item.lineage.parent === other.lineage) return undefined;

  const waits = `${item.name} waits for ever in ${place.state} for ${awaited(item, loss, flow)}`;
  const cause = other && (other.isOnBoard ? other.place.id : other.lastTurn?.station?.name);
  const station = mainConsumer(place, flow);
  const wanted = [...observedBy(station, flow.net), ...station.inputs.toSpliced(station.inputs.indexOf(place), 1)];
  const lacking = wanted.find(({ workType }) => workType === other?.place.workType) ?? wanted[0];
  const fault: Fault = {
    code: "stranded-work",
    // A dependency holds Work up wherever it is, so its one finding stands where that Work came in.
    at: (loss.requiredState === undefined ? place : item.lineage.origin).id,
    cause: cause ?? lastTurn?.station?.name ?? "submission",
    concerns: {
      workstation: station.name,
      place: place.id,
      lacking: loss.requiredState === undefined ? lacking?.id : undefined,
      lostIn: other?.isOnBoard ? other.place.id : undefined,
    },
    message:
      storyOf(run.trace, involved, [lastTurn, loss.turn ?? other?.lastTurn], waits) +
      (other ? whereabouts(other, item, flow) : ""),
    mend: mendOf(item, loss, flow),
    assumption: guessAbout(involved, scene),
  };
  if (isUnfed) {
    const mend = `If it always brings that Work, say so in a scenario: with \`${isPoller(silent) ? "arrivals" : "spawn"}\`, for which \`factory-emulator init\` prints a stub.`;
    return { ...fault, mend, assumption: `that ${silent.name} emits no Work, which is the default` };
  }
  return lacksOutsider ? { ...fault, assumption: "that only the made-up Work is submitted" } : fault;
}
