import { listNames, type RunReport } from "../../analysis";
import { countText, known, pathText } from "../../common";
import { MORE_HEAP } from "../../files";
import { LIMIT_OPTIONS } from "../../kernel";
import { counted, durationText, wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";

const MOST_REFUSALS = 5;
const MOST_FAILURES = 5;
const LONGEST_ERROR = 300;

/** Which limit stopped the run, and how to raise it. */
export function limitLines({ limit }: RunReport): string[] {
  if (!limit) return [];
  const { limit: what, configured } = limit.diagnostic;
  const name = known(LIMIT_OPTIONS.get(what));
  const amount = name.endsWith("Ms") ? durationText(configured) : countText(configured);
  const busy = limit.workstations.length > 0 ? ` Last at work: ${listNames(limit.workstations)}.` : "";
  return [
    ...wrap(safeText(`The run would have passed ${name}, which is ${amount}.${busy}`)),
    `If that is no endless loop, raise the limit: --limit ${name}=${configured * 10}`,
    ...(what === "workItems" ? [`More Work needs more memory. ${MORE_HEAP}`] : []),
  ];
}

/** The most frequent errors of failed dispatches. A bad `spawn`, an unknown label or a deadline shows only here. */
export function failureLines({ failures }: RunReport): string[] {
  if (failures.length === 0) return [];
  const unshown = failures.length - MOST_FAILURES;
  return [
    "Why dispatches failed",
    ...failures.slice(0, MOST_FAILURES).flatMap(({ workstation, error, count }) => {
      const why = error.length > LONGEST_ERROR ? `${error.slice(0, LONGEST_ERROR)}...` : error;
      return wrap(safeText(`${countText(count)} at ${workstation}: ${why}`), "    ", "  - ");
    }),
    ...(unshown > 0 ? [`  and at least ${counted(unshown, "other error")}`] : []),
  ];
}

/** The scenario's batches that the board refused during the run. One cause is shown once. */
export function refusalLines({ summary: { refused } }: RunReport): string[] {
  const firstByCause = new Map<string, number>();
  for (const { atMs, issues } of refused) {
    for (const { path, message } of issues) {
      const cause = safeText(`${pathText(path)}: ${message}`);
      if (!firstByCause.has(cause)) firstByCause.set(cause, atMs);
    }
  }
  if (firstByCause.size === 0) return [];
  const unshown = firstByCause.size - MOST_REFUSALS;
  return [
    `Refused: the scenario sent Work that never entered the run (${counted(refused.length, "submission")})`,
    ...[...firstByCause]
      .slice(0, MOST_REFUSALS)
      .flatMap(([cause, atMs]) => wrap(`at ${durationText(atMs)}, ${cause}`, "    ", "  - ")),
    ...(unshown > 0 ? [`  and at least ${countText(unshown)} more`] : []),
  ];
}
