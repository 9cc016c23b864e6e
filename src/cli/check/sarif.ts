import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { version } from "../../../package.json";
import type { CheckResult, Finding } from "../../analysis";
import { repositoryPath } from "../ci/paths";
import { PROGRAM_NAME } from "../help";
import { safeJson, safeText } from "../terminal/safe-text";
import { heading } from "./report";
import { verdictSentence } from "./verdict-sentence";

/** SARIF reads `[text](target)` as a link, and `{0}` as a placeholder. */
function message(text: string): { text: string } {
  const unlinked = safeText(text).replace(/[[\]](?=.*\]\(|\()/g, "\\$&");
  return { text: unlinked.replace(/\{\d+\}/g, "{$&}") };
}

function uriOf(file: string): string {
  const path = repositoryPath(file);
  return isAbsolute(path) ? pathToFileURL(path).href : path.split("/").map(encodeURIComponent).join("/");
}

function resultOf(finding: Finding & { reason?: string }, rules: readonly string[]): object {
  const { code, at, cause, severity, file, line, column, reason, patch } = finding;
  const region = line === undefined ? undefined : { startLine: line, startColumn: column };
  return {
    ruleId: code,
    ruleIndex: rules.indexOf(code),
    level: severity,
    message: message(`${heading(finding)}: ${finding.message} ${patch ? "Verified mend" : "Mend"}: ${finding.mend}`),
    locations: file === undefined ? [] : [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region } }],
    // A finding stays the same one when lines move.
    partialFingerprints: { "finding/v1": JSON.stringify([code, at, cause]) },
    suppressions: reason === undefined ? [] : [{ kind: "external", justification: reason }],
    properties: { at, cause, patch },
  };
}

/** SARIF 2.1.0, with the waived findings as suppressed results. */
export function sarifLog({ findings, waived, proof }: CheckResult): string {
  const all = [...findings, ...waived];
  const codes = [...new Set(all.map(({ code }) => code))];
  const rules = codes.map((id) => ({ id, shortDescription: { text: id.replaceAll("-", " ") } }));
  const verdict = { level: proof.verdict === "open" ? "warning" : "note", message: message(verdictSentence(proof)) };
  const run = {
    tool: { driver: { name: PROGRAM_NAME, version, rules } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: [verdict] }],
    columnKind: "utf16CodeUnits",
    results: all.map((finding) => resultOf(finding, codes)),
    properties: { proof },
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${safeJson(JSON.stringify(log, undefined, 2))}\n`;
}
