// A scenario's `policy`, `quotas` and `calendars` change what starts when, and the search knows only hosted's order.
import { at } from "../../../common";
import type { Model, ScenarioV2, Station } from "../../../model";
import type { Flow } from "../flow";
import { hasRivals, joinsStrangers, mayBeDelayed } from "./contact";

type Settings = Pick<ScenarioV2, "policy" | "quotas" | "calendars">;

/** Those of the settings that could change where Work ends, and not just when. `held` is the model with them. */
export function unsearchedSettings({ policy, quotas, calendars }: Settings, held: Model, flow: Flow): Settings {
  const { stations } = flow.net;
  const reroutes = (list: "quotas" | "calendars"): boolean => {
    const isHeld = ({ index }: Station): boolean => at(held.net.stations, index)[list].length > 0;
    return (
      stations.some(isHeld) &&
      // A firing may expire each time before its station opens.
      (stations.some((one) => isHeld(one) && one.schedule && one.inputs.length > 0) ||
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
