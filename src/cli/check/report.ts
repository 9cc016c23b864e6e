import { type CheckResult, type CoverageEntry, type Finding, listNames } from "../../analysis";
import { addTo, countText } from "../../common";
import { scalar } from "../starter/yaml-text";
import { counted, wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { UNFINISHED } from "./verdict-sentence";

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

function tally(name: string, { findings, waived, proof }: CheckResult): string {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const counts = `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}`;
  const waivers = waived.length > 0 ? `, ${countText(waived.length)} waived` : "";
  if (proof.verdict === "open") return `${name}: NOT PROVED, the search is unfinished. So far: ${counts}${waivers}.`;
  return `${name}: ${findings.length > 0 ? counts : "no findings"}${waivers}.`;
}

function proofLines({ proof: { verdict, works, states, reason, assumptions }, search }: CheckResult): string[] {
  const ways =
    search.madeUp.length > 0
      ? `made up in ${search.madeUp.length > 1 ? "each of " : ""}${listNames(search.madeUp)}`
      : "of each given kind";
  const bound = `with up to ${works} Work ${ways}`;
  const searched = `${counted(states, "state")} searched`;
  if (verdict === "refuted") {
    const rest = reason === undefined ? "" : `${UNFINISHED} ${reason}`;
    return wrap(`Refuted: a run leaves Work stranded or unroutable (${searched}).${rest}`);
  }
  const text =
    verdict === "proved"
      ? `Proved: no Work can be stranded or left unroutable ${bound}, whatever the outcomes and their timing (${searched}). This assumes:`
      : `Open: it is not known whether Work can be stranded ${bound}. ${reason} Neither the ${searched} nor ${counted(search.runs, "run")} showed it.${works > 1 && /too many/i.test(reason ?? "") ? " A lower --works may give a proof." : ""}`;
  return [...wrap(text), ...(verdict === "proved" ? assumptions.flatMap((one) => wrap(one, "    ", "  - ")) : [])];
}

function coverageLines({ coverage }: CheckResult): string[] {
  const share = (kind: CoverageEntry["kind"]): string[] => {
    const entries = coverage.filter((entry) => entry.kind === kind);
    const exercised = entries.filter((entry) => entry.exercised).length;
    return entries.length > 0 ? [`${countText(exercised)} of ${counted(entries.length, kind)}`] : [];
  };
  const missed = new Map<string, string[]>();
  for (const { at, name, exercised } of coverage) if (!exercised) addTo(missed, at, name);
  const exercised = [...share("route"), ...share("guard")].join(" and ") || "nothing";
  const lines = [...missed]
    .slice(0, MOST_UNEXERCISED)
    .flatMap(([at, names]) => wrap(`${at}: ${names.join(", ")}`, "    ", "  - "));
  if (missed.size > MOST_UNEXERCISED)
    lines.push(`  and more at ${counted(missed.size - MOST_UNEXERCISED, "workstation")}; --json lists all`);
  return [`The search exercised ${exercised}.`, ...(lines.length > 0 ? ["Not exercised", ...lines] : [])];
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
  const isUnloadable = result.proof.verdict === "open" && result.proof.states + result.search.runs === 0;
  const searched = isUnloadable
    ? [wrap(`Open: ${result.proof.reason}`)]
    : [proofLines(result), coverageLines(result), hintLines(result, files.size > 0)];
  const sections = [
    [tally(name, result)],
    ...result.findings.map((finding) => findingLines(finding, files.get(finding))),
    waived.length > 0 ? ["Waived", ...waived] : [],
    ...searched,
  ];
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}
