// What of a scenario the search leaves out. `policy`, `quotas` and `calendars` change what starts when, and it knows only
// hosted's order.
import { at } from "../../../common";
import { emittedBatches } from "../../../kernel";
import type { Model, ScenarioV2, Station } from "../../../model";
import type { Flow } from "../flow";
import { allEmitted, hasRivals, joinsStrangers, mayBeDelayed } from "./contact";
import { givenRequests, itemsIn, relationsIn, requestsOf, type Supply } from "./given-work";

type Settings = Pick<ScenarioV2, "policy" | "quotas" | "calendars">;

/** Those of the settings that could change where Work ends, and not just when. `held` is the model with them. */
export function unsearchedSettings({ policy, quotas, calendars }: Settings, held: Model, flow: Flow): Settings {
  const { stations } = flow.net;
  const hasDependencies = [...givenRequests(held), ...allEmitted(held)]
    .flatMap(relationsIn)
    .some(({ type }) => type !== "PARENT_CHILD");
  /** Whether waiting for a station differs from a slow dispatch there, even if nothing else could take the Work. */
  const isWaitFelt = (station: Station): boolean =>
    hasDependencies ||
    // A firing may expire each time before its station opens.
    (station.schedule !== undefined && station.inputs.length > 0) ||
    at(held.net.stations, station.index).opensAtMs?.(held.script.startEpochMs) === Infinity ||
    joinsStrangers(station, [".Name", ".TraceID"]) ||
    (station.kind === "logical" && hasRivals(flow, () => true));
  const reroutes = (list: "quotas" | "calendars"): boolean => {
    const isHeld = ({ index }: Station): boolean => at(held.net.stations, index)[list].length > 0;
    return (
      stations.some(isHeld) &&
      (stations.some((one) => isHeld(one) && isWaitFelt(one)) ||
        hasRivals(flow, (one) => isHeld(one) || mayBeDelayed(one)))
    );
  };
  const reorders = (): boolean =>
    stations.some((one) => joinsStrangers(one, [".Name", ".TraceID"])) ||
    hasRivals(flow, policy === "shuffled-ties" ? mayBeDelayed : () => true);
  return {
    ...(policy && policy !== "hosted" && reorders() && { policy }),
    ...(quotas && reroutes("quotas") && { quotas }),
    ...(calendars && reroutes("calendars") && { calendars }),
  };
}

/** Whether a rule may single out Work by the number that a stream or a template gives it, where rules differ in what they emit. */
export function selectsByNumber(given: Supply | undefined, { model, net }: Flow): boolean {
  const searched = new Set((given ? requestsOf(given) : []).flatMap(itemsIn).map(({ name }) => name));
  return net.stations.some(
    (station) =>
      emittedBatches(station, model).length > 0 &&
      at(model.script.stationRules, station.index).some(({ rule }) => {
        const { name = "" } = rule.selector.input ?? {};
        return /\d/.test(name) && !searched.has(name);
      }),
  );
}
