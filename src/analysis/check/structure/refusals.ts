import { addTo, at, type Issue, quote } from "../../../common";
import { controllerIntervalMs, impossibleClaimsOf, type Model, type Station } from "../../../model";
import type { Fault } from "../finding";

/** The warnings on a Factory that a check reports as findings. */
export const WARNINGS_CHECKED: ReadonlySet<string> = new Set([
  "legacy_spelling",
  "type_count_collision",
  "undeclared_worker_resource",
  "impossible_claim",
]);

/** One finding for each old spelling, however often it is written. */
function spellings(warnings: readonly Issue[]): Fault[] {
  const byKey = new Map<string, Issue[]>();
  for (const warning of warnings) {
    if (warning.code === "legacy_spelling") addTo(byKey, String(warning.path.at(-1)), warning);
  }
  return [...byKey].map(([key, uses]) => ({
    code: "hosted-refusal",
    at: key,
    cause: "legacy-spelling",
    message: at(uses, 0).message,
    mend: uses.length > 1 ? `Respell it in all ${uses.length} places.` : "Respell it.",
  }));
}

/** A `schedule` that hosted refuses cannot run here either (see `checkUnloadable`), so only the durations are left. */
function scheduleRefusals({ name, index, definition: { cron }, schedule }: Station): Fault[] {
  if (!cron || schedule?.kind !== "time") return [];
  return (["every", "jitter", "expiryWindow"] as const).flatMap((key) => {
    const text = cron[key];
    if (!text) return [];
    const isOutOfRange = key === "every" && controllerIntervalMs(text) === undefined;
    if (!isOutOfRange && !/[d ]/.test(text)) return [];
    const rule = isOutOfRange ? "takes only an interval from 1s to 168h" : "reads no days or spaces in a duration";
    return {
      code: "hosted-refusal",
      at: name,
      cause: `cron.${key}`,
      message: `${name} has the ${key} ${quote(text)}. The hosted runtime ${rule}.`,
      mend: isOutOfRange ? "Choose one in that range, or give a `schedule` instead." : "Write it as in 36h or 1h30m.",
      path: ["workstations", index, "cron", key],
    };
  });
}

/** What the emulator runs but the hosted runtime would not load. The paths of `warnings` start at the Factory. */
export function hostedRefusals({ net, scenario }: Model, warnings: readonly Issue[]): Fault[] {
  const others = warnings.flatMap(({ code, path, message }): Fault[] => {
    const [, index] = path;
    if (code === "type_count_collision") {
      const mend = "In each list of routes, name a work type as often as the workstation consumes it, or not at all.";
      const { name } = at(net.stations, Number(index));
      return [{ code: "hosted-refusal", at: name, cause: "TYPE_COUNT_COLLISION", message, mend, path }];
    }
    if (code !== "undeclared_worker_resource" || scenario.workerResources === false) return [];
    return [
      {
        code: "hosted-refusal",
        at: at(net.factory.workers ?? [], Number(index)).name,
        cause: "undeclared-pool",
        message: `${message} The hosted runtime refuses a pool that is not declared.`,
        mend: "Declare the pool under the Factory's `resources`, or take it off the worker.",
        path,
      },
    ];
  });
  return [...spellings(warnings), ...others, ...net.stations.flatMap(scheduleRefusals)];
}

export function impossibleClaims({ net }: Model): Fault[] {
  return net.stations.flatMap(({ name, ...station }) =>
    impossibleClaimsOf(station).map(({ pool, units }) => ({
      code: "impossible-claim",
      at: name,
      cause: pool.name,
      message: `${name} claims ${units} of ${pool.name}, which holds ${pool.capacity}, so it can never start.`,
      mend: `Raise the capacity of ${pool.name} to ${units} or more, or lower the claim.`,
      path: ["workstations", station.index, station.definition.resources?.length ? "resources" : "worker"],
    })),
  );
}
