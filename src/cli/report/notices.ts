import { listNames, type RunReport, type Summary } from "../../analysis";
import { countText, known, pathText } from "../../common";
import { MORE_HEAP, type Section } from "../../files";
import { LIMIT_OPTIONS } from "../../kernel";
import { counted, durationText } from "../terminal/format";
import { passage, sectionLines, shortened } from "./passages";

const MOST_REFUSALS = 5;
const MOST_FAILURES = 5;
const LONGEST_ERROR = 300;

/** Which limit stopped the run, and how to raise it. */
export function limitSection(limit: RunReport["limit"]): Section {
  if (!limit) return { tone: "bad", passages: [] };
  const { limit: what, configured } = limit.diagnostic;
  const name = known(LIMIT_OPTIONS.get(what));
  const amount = name.endsWith("Ms") ? durationText(configured) : countText(configured);
  const busy = limit.workstations.length > 0 ? ` Last at work: ${listNames(limit.workstations)}.` : "";
  const texts = [
    `The run would have passed ${name}, which is ${amount}.${busy}`,
    `If that is no endless loop, raise the limit: --limit ${name}=${configured * 10}`,
    ...(what === "workItems" ? [`More Work needs more memory. ${MORE_HEAP}`] : []),
  ];
  return { tone: "bad", passages: texts.map((text) => passage("text", text)) };
}

/** The most frequent errors of failed dispatches. A bad `spawn`, an unknown label or a deadline shows only here. */
export function failureSection(failures: RunReport["failures"]): Section {
  const unshown = failures.length - MOST_FAILURES;
  const passages = [
    ...failures
      .slice(0, MOST_FAILURES)
      .map(({ workstation, error, count }) =>
        passage("item", `${countText(count)} at ${workstation}: ${shortened(error, LONGEST_ERROR)}`),
      ),
    ...(unshown > 0 ? [passage("rest", `and at least ${counted(unshown, "other error")}`)] : []),
  ];
  return { heading: "Why dispatches failed", tone: "warn", passages };
}

/** The scenario's batches that the board refused during the run. One cause is shown once. */
export function refusalSection(refused: Summary["refused"]): Section {
  const firstByCause = new Map<string, number>();
  for (const { atMs, issues } of refused) {
    for (const { path, message } of issues) {
      const cause = `${pathText(path)}: ${message}`;
      if (!firstByCause.has(cause)) firstByCause.set(cause, atMs);
    }
  }
  const unshown = firstByCause.size - MOST_REFUSALS;
  return {
    heading: `Refused: the scenario sent Work that never entered the run (${counted(refused.length, "submission")})`,
    tone: "bad",
    passages: [
      ...[...firstByCause]
        .slice(0, MOST_REFUSALS)
        .map(([cause, atMs]) => passage("item", `at ${durationText(atMs)}, ${cause}`)),
      ...(unshown > 0 ? [passage("rest", `and at least ${countText(unshown)} more`)] : []),
    ],
  };
}

/** What a person must hear although the summary is JSON. */
export function noticeLines({ limit, summary }: RunReport): string[] {
  return [limitSection(limit), refusalSection(summary.refused)].flatMap(sectionLines);
}
