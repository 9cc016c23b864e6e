import { addTo, at, type Issue } from "../../../common";
import { impossibleClaimsOf, type Model } from "../../../model";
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

/** What the emulator runs but the hosted runtime would not load. The paths of `warnings` start at the Factory. */
export function hostedRefusals({ net, scenario }: Model, warnings: readonly Issue[]): Fault[] {
  const others = warnings.flatMap(({ code, path: [, index], message }): Fault[] => {
    if (code === "type_count_collision") {
      const mend = "In each list of routes, name a work type as often as the workstation consumes it, or not at all.";
      const { name } = at(net.stations, Number(index));
      return [{ code: "hosted-refusal", at: name, cause: "TYPE_COUNT_COLLISION", message, mend }];
    }
    if (code !== "undeclared_worker_resource" || scenario.workerResources === false) return [];
    return [
      {
        code: "hosted-refusal",
        at: at(net.factory.workers ?? [], Number(index)).name,
        cause: "undeclared-pool",
        message: `${message} The hosted runtime refuses a pool that is not declared.`,
        mend: "Declare the pool under the Factory's `resources`, or take it off the worker.",
      },
    ];
  });
  return [...spellings(warnings), ...others];
}

export function impossibleClaims({ net }: Model): Fault[] {
  return net.stations.flatMap(({ name, ...station }) =>
    impossibleClaimsOf(station).map(({ pool, units }) => ({
      code: "impossible-claim",
      at: name,
      cause: pool.name,
      message: `${name} claims ${units} of ${pool.name}, which holds ${pool.capacity}, so it can never start.`,
      mend: `Raise the capacity of ${pool.name} to ${units} or more, or lower the claim.`,
    })),
  );
}
