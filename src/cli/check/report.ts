import { type CheckResult, type CoverageEntry, type Finding, listNames } from "../../analysis";
import { addTo, countText } from "../../common";
import { scalar } from "../starter/yaml-text";
import { counted, wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";

const MOST_UNEXERCISED = 12;

export function heading({ code, at, cause }: Pick<Finding, "code" | "at" | "cause">): string {
  return `${code} at ${at}${cause === undefined ? "" : ` (cause: ${cause})`}`;
}

function findingLines(finding: Finding, file: string | undefined): string[] {
  return [
    `${finding.severity}: ${heading(finding)}`,
    ...(finding.file === undefined
      ? []
      : [`  ${[finding.file, finding.line, finding.column].filter(Boolean).join(":")}`]),
    ...wrap(finding.message, "  "),
    ...wrap(`${finding.patch ? "Verified mend" : "Mend"}: ${finding.mend}`, "  "),
    ...(file === undefined ? [] : [`  Scenario: ${file}`]),
  ];
}

function verdict(name: string, { findings, waived }: CheckResult): string {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const counts =
    findings.length > 0
      ? `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}`
      : "no findings";
  return `${name}: ${counts}${waived.length > 0 ? `, ${countText(waived.length)} waived` : ""}.`;
}

function coverageLines({ coverage, search }: CheckResult): string[] {
  const share = (kind: CoverageEntry["kind"]): string[] => {
    const entries = coverage.filter((entry) => entry.kind === kind);
    const exercised = entries.filter((entry) => entry.exercised).length;
    return entries.length > 0 ? [`${countText(exercised)} of ${counted(entries.length, kind)}`] : [];
  };
  const missed = new Map<string, string[]>();
  for (const { at, name, exercised } of coverage) if (!exercised) addTo(missed, at, name);
  const work = search.madeUp.length > 0 ? `, with Work made up in ${listNames(search.madeUp)},` : "";
  const exercised = [...share("route"), ...share("guard")].join(" and ") || "nothing";
  const notes = [
    `${counted(search.runs, "run")}${work} exercised ${exercised}.`,
    ...(search.cutShort > 0
      ? [`${countText(search.cutShort)} of them met a limit, as a run in a loop does, and show nothing else.`]
      : []),
    ...(search.isAbridged ? ["The runs were long, so some were left out; --runs asks for more."] : []),
    "This is a search, not a proof: other Work or other timing may still go wrong.",
  ];
  const lines = [...missed]
    .slice(0, MOST_UNEXERCISED)
    .flatMap(([at, names]) => wrap(`${at}: ${names.join(", ")}`, "    ", "  - "));
  if (missed.size > MOST_UNEXERCISED)
    lines.push(`  and more at ${counted(missed.size - MOST_UNEXERCISED, "workstation")}; --json lists all`);
  return [...wrap(notes.join(" ")), ...(lines.length > 0 ? ["Not exercised", ...lines] : [])];
}

function hintLines({ findings }: CheckResult, hasSaved: boolean): string[] {
  const first = findings.find(({ code }) => code !== "unused-waiver");
  if (!first) return [];
  const cause = first.cause === undefined ? "" : `, cause: ${scalar(first.cause)}`;
  return [
    ...(findings.some(({ patch }) => patch)
      ? ["--fix makes the verified mends, and --dry-run shows them as a diff."]
      : []),
    ...(!hasSaved && findings.some(({ scenario }) => scenario)
      ? ["--out DIR saves a scenario for `run` for each finding that a run showed."]
      : []),
    "To accept a finding, list it in a scenario:",
    `  waive: [{ code: ${first.code}, at: ${scalar(first.at)}${cause}, reason: why }]`,
  ];
}

/** What `check` prints for a person. `files` holds the scenarios that were saved. */
export function checkText(name: string, result: CheckResult, files: ReadonlyMap<Finding, string>): string {
  const waived = result.waived.flatMap((finding) => wrap(`${heading(finding)}: ${finding.reason}`, "    ", "  - "));
  const sections = [
    [verdict(name, result)],
    ...result.findings.map((finding) => findingLines(finding, files.get(finding))),
    waived.length > 0 ? ["Waived", ...waived] : [],
    coverageLines(result),
    hintLines(result, files.size > 0),
  ];
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}
