import { at, quote } from "../../common";
import type { Dispatch } from "../../kernel";
import type { Station } from "../../model";
import type { StationFit } from "../fit/rules";
import { ENOUGH_SAMPLES } from "../fit/warnings";
import type { Assumption } from "../summary/assumptions";
import { listNames } from "../summary/list-names";
import { valuesOf } from "./drawn-fit";
import { fittedAs } from "./forecast-task";
import type { Reading } from "./outset";
import { hasAccepted } from "./station-model";

const GIVE_RULES = "If you know better, give rules in a scenario: they override the fit.";

function about(
  items: readonly { name: string }[],
  code: Assumption["code"],
  message: (names: string) => string,
  mend = GIVE_RULES,
): Assumption[] {
  const workstations = [...new Set(items.map(({ name }) => name))];
  return items.length > 0 ? [{ code, message: message(listNames(workstations)), mend, workstations }] : [];
}

/** The results and labels for which the Factory has a route of its own, and that the recording never had. */
function unseenEndings({ definition, routes }: Station, { groups }: StationFit): string[] {
  const seen = new Set(
    groups.map(({ samples }) => at(samples, 0).outcome).flatMap(({ result, label }) => [result, label]),
  );
  const routed = { rejected: definition.onRejection, continued: definition.onContinue, failed: definition.onFailure };
  const results = Object.entries(routed).flatMap(([result, list]) => (list?.length ? result : []));
  return [...results, ...routes.labels.keys()].filter((ending) => !seen.has(ending)).map(quote);
}

/** The workstations at which a dispatch has run for longer than any that ended. */
export function outlasted({ outset, model }: Reading): { name: string }[] {
  return outset.from.dispatches.flatMap((dispatch: Dispatch) => {
    const station = outset.stations[fittedAs(outset, model, dispatch)?.position ?? -1];
    const durationsMs = station?.endings.flatMap(({ choices }) =>
      choices.flatMap(({ duration }) => valuesOf(duration)),
    );
    return station && durationsMs?.every((ms) => ms < outset.from.counters.nowMs - dispatch.startedMs) ? station : [];
  });
}

/** What a forecast takes for granted, because the recording does not show it. */
export function fitAssumptions(reading: Reading): Assumption[] {
  const { outset, model, fits, raised } = reading;
  const sampled = fits.filter(({ dispatches }) => dispatches > 0);
  const thin = sampled.filter(({ dispatches }) => dispatches < ENOUGH_SAMPLES);
  const unseen = model.net.stations.flatMap((station) => {
    const fit = sampled.find(({ name }) => name === station.name);
    const endings = fit ? unseenEndings(station, fit) : [];
    return endings.length > 0 ? [{ name: station.name, text: `${listNames(endings, "or")} at ${station.name}` }] : [];
  });
  const noMoreWork: Assumption = {
    code: "no-more-work",
    message: "No more Work is sent in, whether by a person or by an agent from outside.",
    mend: "Add some with `--work FILE`, or with `arrivals` or an outcome's `submit` in a scenario.",
  };
  const isFixed = ({ name }: StationFit): boolean =>
    outset.stations.some((station) => station.name === name && station.doubt.duration === 0);
  const aboutThin = (stations: readonly StationFit[], effect: string): Assumption[] => {
    const sizes = listNames(stations.map(({ name, dispatches }) => `${name} (${dispatches})`));
    return about(stations, "thin-samples", () => `Few dispatches have ended at ${sizes}. ${effect}`);
  };
  return [
    ...(model.script.arrivals.length === 0 ? [noMoreWork] : []),
    ...aboutThin(
      thin.filter((fit) => !isFixed(fit)),
      "The forecast is wider for that, but may miss what is rare.",
    ),
    ...aboutThin(
      thin.filter(isFixed),
      "Those that ended alike took the same time, so all to come take just that long.",
    ),
    ...about(
      outset.stations.filter(({ name }) => !sampled.some((fit) => fit.name === name)),
      "no-samples",
      (names) =>
        `No dispatch of ${names} has ended. Each is accepted, at no cost, after about as long as the longest has run, or 1m.`,
    ),
    ...about(
      sampled.filter(({ groups }) => !hasAccepted(groups)),
      "never-seen",
      (names) => `No dispatch of ${names} was accepted. One more that was is counted among the samples.`,
    ),
    ...about(
      unseen,
      "never-seen",
      () => `What was never seen does not happen: ${unseen.map(({ text }) => text).join("; ")}.`,
    ),
    ...about(
      outlasted(reading),
      "outlasted",
      (names) => `A dispatch of ${names} has run for longer than any that ended, so what it has left is a guess.`,
      "See whether it hangs.",
    ),
    ...Object.entries(raised).map(
      ([pool, peak]): Assumption => ({
        code: "over-capacity",
        message: `The pool ${quote(pool)} has a capacity of ${peak}: the recording had that many in use, although its Factory gives fewer.`,
        mend: "Give the true one with `--capacity`, or the Factory's own files with `--factory`.",
      }),
    ),
  ];
}
