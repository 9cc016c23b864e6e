import { at } from "../../../common";
import type { Blockage } from "../../../kernel";
import { emittedBatches, nameTies } from "../../../kernel";
import type { Place, Station } from "../../../model";
import { listNames } from "../../summary/list-names";
import { breakersOf } from "../breakers";
import { markerSources } from "../exits";
import type { Fault } from "../finding";
import { type Flow, observedBy } from "../flow";
import type { TracedRun } from "../search/run";
import type { Setup } from "../search/setups";
import { ancestry, type TracedWork } from "../search/trace";
import { isPoller } from "../ways-in";
import { indefinite, storyOf } from "./story";
import { joinsKin, type Wait, wantedBy } from "./waits";

type Loss = Extract<Wait, { kind: "lost" }>;

interface Scene {
  readonly run: TracedRun;
  readonly setup: Setup;
  readonly flow: Flow;
  readonly blockage: Blockage | undefined;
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

/** The input that a Work lacks at the station that it is meant for: rather that of the Work that was lost. */
function lackingInput({ place }: TracedWork, { other }: Loss, { flow, blockage }: Scene): Place | undefined {
  const station = mainConsumer(place, flow);
  const empty = blockage?.obstacles.find((obstacle) => obstacle.station === station)?.lacking ?? [];
  const wanted = [...observedBy(station, flow.net), ...station.inputs.toSpliced(station.inputs.indexOf(place), 1)];
  const inputs = empty.length > 0 ? empty : wanted;
  return inputs.find(({ workType }) => workType === other?.place.workType) ?? inputs[0];
}

/** `a task of its name`. */
function awaited(
  { place }: TracedWork,
  { other, requiredState }: Loss,
  partner: Place | undefined,
  flow: Flow,
): string {
  if (other && requiredState !== undefined) return `${other.name} to be in ${requiredState}`;
  const station = mainConsumer(place, flow);
  if (partner && observedBy(station, flow.net).includes(partner))
    return `${partner.type === "FAILED" ? "a child" : "its children"} in ${partner.id}`;
  if (!partner) return `${listNames(station.constraints.map(({ describe }) => describe))}, which ${station.name} needs`;
  const type = indefinite(partner.workType.name);
  const tie = station.constraints.find(({ kind }) => kind === "equal");
  if (nameTies(station).length > 0) return `${type} of its name`;
  return tie?.kind === "equal" ? `${type} with its ${tie.field}` : `${type} in ${partner.state}`;
}

function whereabouts(other: TracedWork, waiting: TracedWork, flow: Flow): string {
  const { place, isOnBoard, lastAction, name } = other;
  const subject = name === waiting.name ? `Its ${place.workType.name}` : `The ${place.workType.name} ${name}`;
  if (!isOnBoard) return ` ${subject} left the board at ${lastAction?.station?.name}.`;
  const routes = flow.producersOf(place).filter((station) => station !== lastAction?.station);
  const rest = routes.length > 0 ? `, where ${listNames(routes.map((station) => station.name))} can also send it` : "";
  return ` ${subject} is in ${place.id}${rest}.`;
}

function mendOf({ name, place, lastAction }: TracedWork, { other, requiredState }: Loss, flow: Flow): string {
  const { workType } = place;
  const exit = workType.failed?.id ?? "a FAILED state";
  if (other && requiredState !== undefined) {
    return other.place.type === "FAILED" && !workType.failed
      ? `Give ${workType.name} a FAILED state, so that it fails with what it depends on.`
      : `Depend on a state in which ${other.name} always ends, and stays.`;
  }
  const station = mainConsumer(place, flow);
  if (!other) {
    const mover = lastAction?.station?.name;
    if (lastAction?.station && markerSources(lastAction.station).length > 0) {
      return `A spawnedBy guard holds once for each accepted dispatch of its planner. Send the ${workType.name} back to that, or drop spawnedBy.`;
    }
    return mover === undefined
      ? `Submit it with what ${station.name} needs, or in another state.`
      : `Have ${mover} also make what ${station.name} needs, or send the ${workType.name} elsewhere.`;
  }
  if (!other.isOnBoard) {
    return `Have ${other.lastAction?.station?.name} route the ${other.place.workType.name} on, and take the ${workType.name} out of ${place.id} with it.`;
  }
  if (observedBy(station, flow.net).length > 0) {
    const guard = other.place.type === "TERMINAL" ? "ALL_CHILDREN_COMPLETE" : "ANY_CHILD_FAILED";
    return `Add a LOGICAL_MOVE that takes ${place.id}, with ${guard} on an input ${other.place.id}.`;
  }
  const guard = other.name === name ? " under SAME_NAME" : "";
  return `Add a LOGICAL_MOVE that takes ${place.id} with ${other.place.id}${guard}, and sends the ${workType.name} to ${exit}.`;
}

/** For a parent that has no children: the last worker that had it, if the scenario has that one emit nothing. */
function childlessFrom({ place, lineage, stays }: TracedWork, { run, flow }: Scene): Station | undefined {
  const awaitsChildren = flow.consumersOf(place).some((station) => observedBy(station, flow.net).length > 0);
  if (!awaitsChildren || [...run.trace.items.values()].some((item) => item.lineage.parent === lineage))
    return undefined;
  const worker = stays.findLast(({ endedBy }) => endedBy?.station?.kind === "worker")?.endedBy;
  const station = worker?.isSuccess ? worker.station : undefined;
  return station && emittedBatches(station, flow.model).length === 0 ? station : undefined;
}

/** A station that could have supplied the missing Work, had the scenario said what it emits or polls. */
function silentSource(item: TracedWork, scene: Scene): Station | undefined {
  const { run, flow } = scene;
  const sources = flow.upstream(wantedBy(item.place, flow));
  const supplies = (station: Station): boolean => flow.emittedBy(station).some((output) => sources.has(output));
  const polls = (station: Station): boolean =>
    isPoller(station) &&
    !run.scenario.arrivals?.length &&
    flow.outputsOf(station).some((output) => sources.has(output));
  return [...flow.silentPlanners.keys()].find(supplies) ?? flow.net.stations.find(polls) ?? childlessFrom(item, scene);
}

function guessAbout(items: readonly TracedWork[], { setup }: Scene): string | undefined {
  const origins = items.flatMap(({ lineage }) => ancestry(lineage).map(({ origin }) => origin));
  return origins.map((origin) => setup.guesses.get(origin)).find((guess) => guess !== undefined);
}

/** A guard on visits to a workstation that no route leads back to is not meant to hold, yet retries can make it. */
function guessAboutRetries(items: readonly TracedWork[], { flow }: Scene): string | undefined {
  const takers = new Set(items.flatMap(({ stays }) => stays.map(({ endedBy }) => endedBy?.station)));
  const isInLoop = (station: Station): boolean => flow.downstream(flow.outputsOf(station)).stations.has(station);
  const breaker = breakersOf(flow.net).find(
    ({ station, counted, mostVisits }) => takers.has(station) && mostVisits > 1 && !counted.some(isInLoop),
  );
  const counted = listNames(breaker?.counted.map(({ name }) => name) ?? []);
  return breaker && `that ${counted} is retried so often that ${breaker.station.name} counts enough visits`;
}

/** The Work that never came could not be made of this Work, so that it had to be submitted. */
function awaitsOutsider({ place, lineage }: TracedWork, flow: Flow): boolean {
  const wanted = wantedBy(place, flow);
  const own = flow.reach([lineage.origin]).places;
  const isSubmitted = [...flow.upstream(wanted)].some(({ type }) => type === "INITIAL");
  return isSubmitted && wanted.some((other) => other.workType === place.workType || !own.has(other));
}

export function strandedFault(item: TracedWork, loss: Loss, scene: Scene): Fault {
  const { run, setup, flow } = scene;
  const { other } = loss;
  const { place, lastAction } = item;
  const involved = other ? [item, other] : [item];
  const silent = other ? undefined : silentSource(item, scene);
  const isUnfed = silent && !setup.stubbed.includes(silent);
  const lacksOutsider = !other && !isUnfed && setup.workIs !== "given" && awaitsOutsider(item, flow);
  // How guessed Work ends once its parent has gone depends on just what the guess leaves out, such as its relations.
  const isOrphan = other && setup.guesses.has(item.lineage.origin) && item.lineage.parent === other.lineage;
  const lacking = lackingInput(item, loss, scene);
  const waits = `${item.name} waits for ever in ${place.state} for ${awaited(item, loss, lacking, flow)}`;
  const cause = other && (other.isOnBoard ? other.place.id : other.lastAction?.station?.name);
  const fault: Fault = {
    code: "stranded-work",
    // A dependency holds Work up wherever it is, so its one finding stands where that Work came in.
    at: (loss.requiredState === undefined ? place : item.lineage.origin).id,
    cause: cause ?? lastAction?.station?.name ?? "submission",
    concerns: {
      workstation: mainConsumer(place, flow).name,
      place: place.id,
      lacking: loss.requiredState === undefined ? lacking?.id : undefined,
      lostIn: other?.isOnBoard ? other.place.id : undefined,
    },
    message:
      storyOf(run.trace, involved, [lastAction, loss.action ?? other?.lastAction], waits) +
      (other ? whereabouts(other, item, flow) : ""),
    mend: mendOf(item, loss, flow),
    assumption: guessAbout(involved, scene) ?? guessAboutRetries(involved, scene),
    isMarginal: isOrphan || (lacksOutsider && !flow.consumersOf(place).some(joinsKin)),
  };
  if (isUnfed) {
    const mend = `If it always brings that Work, say so in a scenario: with \`${isPoller(silent) ? "arrivals" : "spawn"}\`, for which \`factory-emulator init\` prints a stub.`;
    return { ...fault, mend, assumption: `that ${silent.name} emits no Work, which is the default` };
  }
  const only = setup.workIs === "made up" ? "the made-up Work" : "this part of the given Work";
  return lacksOutsider ? { ...fault, assumption: `that only ${only} is submitted` } : fault;
}
