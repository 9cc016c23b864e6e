// How one Work can bear on another's fate. What cannot is left out of the search.
import { hostedOrder } from "../../../../schedulers";
import { isObject } from "../../../common";
import { emittedBatches, nameTies } from "../../../kernel";
import { type Model, numbered, type Place, type Station } from "../../../model";
import { type Flow, observedBy } from "../flow";
import { itemsIn, relationsIn, requestsOf, type Supply } from "./given-work";

/** Whether a station may join Work that differs in all of `fields`. */
export function joinsStrangers({ inputs, constraints }: Station, fields: readonly string[]): boolean {
  const ties = constraints.flatMap((tie) => (tie.kind === "equal" && fields.includes(tie.field) ? [tie.slots] : []));
  const tied = new Set([0]);
  for (const slot of tied) for (const other of ties.filter((tie) => tie.includes(slot)).flat()) tied.add(other);
  return tied.size < inputs.length;
}

export function holdsUpYounger({ constraints }: Station): boolean {
  return constraints.some((constraint) => constraint.kind === "filter" && constraint.holdsUpYounger);
}

/** A schedule that makes Work from nothing. */
export function isSource({ schedule, inputs }: Station): boolean {
  return schedule?.kind === "time" && inputs.length === 0;
}

/** A source, or the station of a controller. */
export function makesWorkForEver(station: Station): boolean {
  return isSource(station) || station.schedule?.kind === "controller";
}

/** How many of a schedule's firings the search has wait at once, where they can. */
export const MOST_FIRINGS_AT_ONCE = 4;

/** Time Work outlasts the next firing only under a window of its own, or if jitter made it late. */
export function firingsOverlap({ schedule }: Station): boolean {
  return schedule?.kind === "time" && (schedule.expiryWindowMs !== undefined || schedule.jitter.nanoseconds > 0n);
}

export function allEmitted(model: Model): unknown[] {
  return model.net.stations.flatMap((station) => emittedBatches(station, model).map(({ batch }) => batch));
}

/** Whether all emitted Work has its lead's name or a new one, and refers to no Work outside its batch. */
export function emitsOwnNames(model: Model): boolean {
  return allEmitted(model).every((batch) => {
    const names = itemsIn(batch).map(({ name }) => name);
    return (
      !hasFixedIds(batch) &&
      itemsIn(batch).every(
        ({ name, count = 1 }) => (count === 1 && name === "{lead}") || count !== 1 || /\{n\}/.test(`${name}`),
      ) &&
      relationsIn(batch).every(({ targetWorkName }) => names.includes(targetWorkName))
    );
  });
}

/** Whether a request can be turned down or passed over because of Work that is no kin to all of its own. */
export function mayLoseRequest(supply: Supply): boolean {
  const ids = requestsOf(supply).flatMap((request) => [
    ...(isObject(request) && "requestId" in request ? [`request ${request.requestId}`] : []),
    ...itemsIn(request).flatMap(({ workId }) => (workId === undefined ? [] : `work ${workId}`)),
  ]);
  const reachesOut = (request: unknown): boolean => {
    const names = itemsIn(request).map(({ name }) => name);
    return names.length > 1 && relationsIn(request).some(({ targetWorkName }) => !names.includes(targetWorkName));
  };
  return new Set(ids).size < ids.length || supply.queues.flat(2).some(reachesOut);
}

/** Whether the number in an emitted name could make it the name of some given Work, which a join would then match. */
export function mayEmitGivenName(supply: Supply, model: Model): boolean {
  if (!model.net.stations.some((station) => nameTies(station).length > 0)) return false;
  const given = requestsOf(supply).flatMap(itemsIn);
  return allEmitted(model)
    .flatMap(itemsIn)
    .some(({ name, count = 1 }) => {
      if (count === 1 && name === "{lead}") return false;
      const parts = numbered(`${name}`).split(/\{(?:lead|n)\}/);
      const isNumbered = (text: string): boolean =>
        /\d/.test(text) && text.startsWith(parts[0] ?? "") && parts.every((part) => text.includes(part));
      return given.some((one) => isNumbered(`${one.name}`));
    });
}

/** Whether a batch names an id that a second use of it would meet again. */
export function hasFixedIds(batch: unknown): boolean {
  return [batch as object, ...itemsIn(batch)]
    .flatMap((part) => Object.entries(part))
    .some(([key, value]) => /(request|work|trace)_?id$/i.test(key) && !`${value}`.includes("{n}"));
}

export function mayBeDelayed({ claims, throttles }: Station): boolean {
  return claims.length > 0 || throttles.length > 0;
}

function priorityOf({ name, kind, schedule, inputs }: Station): number {
  const processingInputs = inputs.filter(({ type }) => type === "PROCESSING").length;
  return hostedOrder.priority?.({ name, kind, isScheduled: schedule !== undefined, processingInputs }) ?? 0;
}

/** Whether a scheduled move can beat another move by a firing that came before the Work, since the older input wins. */
export function gainsByWaiting(station: Station, { net }: Flow): boolean {
  const { kind, inputs, claims } = station;
  const isRival = (other: Station): boolean =>
    other !== station &&
    priorityOf(other) === priorityOf(station) &&
    (other.inputs.some((place) => inputs.includes(place)) ||
      other.claims.some(({ pool }) => claims.some((claim) => claim.pool === pool)));
  return kind === "logical" && inputs.length > 0 && net.stations.some(isRival);
}

/** Whether anything else could take or see Work while that waits for a pool or a throttle, or as `mayWait` says. */
export function hasRivals(flow: Flow, mayWait: (station: Station) => boolean = mayBeDelayed): boolean {
  const { stations } = flow.net;
  const hasSchedules = stations.some(({ schedule, inputs }) => schedule && inputs.length > 0);
  const watched = new Set<Place>(
    stations.flatMap((one) => [
      ...observedBy(one, flow.net),
      ...(hasSchedules ? [...one.cleanUps.values()].flat() : []),
    ]),
  );
  // One that goes first, and that nothing can come to enable later, would have taken the Work anyway.
  const goesFirst = (other: Station, station: Station): boolean =>
    priorityOf(other) < priorityOf(station) &&
    !mayWait(other) &&
    !other.schedule &&
    (!hasSchedules || (other.definition.inputs ?? []).length === 1);
  return stations
    .filter(mayWait)
    .some((station) =>
      station.inputs.some(
        (place) =>
          watched.has(place) || flow.consumersOf(place).some((one) => one !== station && !goesFirst(one, station)),
      ),
    );
}
