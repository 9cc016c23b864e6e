import type { FactoryRoute, FactoryWorkstation } from "./definition";
import { type Place, type Places, placeAt } from "./places";

/** One entry of a route list. */
export interface Route {
  readonly place: Place;
  /** The slot of the input that goes on here; undefined if this is new Work. */
  readonly continues: number | undefined;
}

/** Where each outcome leads, with every default filled in. An empty list leads nowhere. */
export interface Routes {
  readonly accepted: readonly Route[];
  readonly continued: readonly Route[];
  readonly rejected: readonly Route[];
  readonly failed: readonly Route[];
  /** For retryable and throttled failures: back to the input places. */
  readonly requeued: readonly Route[];
  /** For terminal failures, which bypass `onFailure`. */
  readonly terminal: readonly Route[];
  /** A classifier's routes by label, in authored order. They replace `accepted`. */
  readonly labels: ReadonlyMap<string, readonly Route[]>;
}

/** Inputs and outputs of one type pair by position; a surplus output is new Work. */
function pairUp(inputs: readonly Place[], outputs: readonly Place[]): Route[] {
  const taken = new Set<number>();
  return outputs.map((place) => {
    const slot = inputs.findIndex((input, index) => input.workType === place.workType && !taken.has(index));
    taken.add(slot);
    return { place, continues: slot < 0 ? undefined : slot };
  });
}

function firstWithAny(...choices: (readonly Place[])[]): readonly Place[] {
  return choices.find((choice) => choice.length > 0) ?? [];
}

export function compileRoutes(station: FactoryWorkstation, inputs: readonly Place[], places: Places): Routes {
  const resolve = (routes: readonly FactoryRoute[] = []): Place[] => routes.map((route) => placeAt(places, route));
  const failedPlaces = (list: readonly Place[]): Place[] => list.flatMap(({ workType }) => workType.failed ?? []);
  const accepted = resolve(station.outputs);
  const labels = (station.classificationRoutes ?? []).map(({ label, outputs }) => [label, resolve(outputs)] as const);
  const allOutputs = [...accepted, ...labels.flatMap(([, outputs]) => outputs)];
  const ofOutputs = station.worker && station.type !== "HUMAN_APPROVAL" ? [...new Set(failedPlaces(allOutputs))] : [];
  const failed = firstWithAny(resolve(station.onFailure), failedPlaces(inputs), ofOutputs);
  const rejected = firstWithAny(resolve(station.onRejection), station.behavior === "REPEATER" ? inputs : [], failed);
  return {
    accepted: pairUp(inputs, accepted),
    continued: pairUp(inputs, firstWithAny(resolve(station.onContinue), rejected)),
    rejected: pairUp(inputs, rejected),
    failed: pairUp(inputs, failed),
    requeued: pairUp(inputs, inputs),
    terminal: pairUp(inputs, firstWithAny(failedPlaces(inputs), failed)),
    labels: new Map(labels.map(([label, outputs]) => [label, pairUp(inputs, outputs)])),
  };
}
