import { at, copyJson } from "../../common";
import { type FactoryDefinition, provenanceOf, refusedSchedules } from "../../model";
import { type CheckOptions, type CheckResult, DEFAULT_WORKS } from "./check";
import { type Finding, grade } from "./finding";

/**
 * The check of a Factory that only a `cron` keeps from loading; otherwise undefined. Nothing of it can run, so nothing is
 * searched or waived. `drawable` is the Factory without those schedules.
 */
export function checkUnloadable({
  factory: given,
  works = DEFAULT_WORKS,
}: Pick<CheckOptions, "factory" | "works">): { result: CheckResult; drawable: FactoryDefinition } | undefined {
  const refused = refusedSchedules(given);
  if (!refused) return undefined;
  const { factory, issues } = refused;
  const stations = factory.workstations ?? [];
  const provenance = provenanceOf(given);
  const findings = issues.map(({ path, message }): Finding => {
    const { file, line, column } = provenance?.locate(path) ?? {};
    const finding = grade({
      code: "hosted-refusal",
      at: at(stations, Number(path[1])).name,
      cause: path.slice(2).join("."),
      message: `${message} Neither the hosted runtime nor the emulator loads such a Factory.`,
      mend: "Correct it, and check again. This advice is unverified.",
      path,
    });
    return { ...finding, ...(file !== undefined && { file }), ...(line !== undefined && { line, column }) };
  });
  const reason = "Nothing is searched until each `cron` can be read.";
  const workstations = stations.map((station, index) => {
    const { cron: _cron, behavior: _behavior, ...unscheduled } = station;
    return issues.some(({ path }) => path[1] === index) ? unscheduled : station;
  });
  return {
    result: copyJson({
      proof: { verdict: "open", works, states: 0, reason, assumptions: [] },
      findings,
      coverage: [],
      waived: [],
      search: { runs: 0, cutShort: 0, isAbridged: true, madeUp: [] },
    }),
    drawable: { ...factory, workstations },
  };
}
