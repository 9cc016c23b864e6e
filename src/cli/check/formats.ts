import type { CheckResult, Finding } from "../../analysis";
import { annotationLine } from "../ci/github";
import { junitXml, type TestCase } from "../ci/junit";
import { safeText } from "../terminal/safe-text";
import { heading } from "./report";
import { sarifLog } from "./sarif";
import { verdictSentence } from "./verdict-sentence";

function detail({ message, mend, patch }: Finding): string {
  return [message, `${patch ? "Verified mend, which `check --fix` makes" : "Mend"}: ${mend}`].map(safeText).join("\n");
}

function annotations({ findings, proof }: CheckResult, name: string): string {
  const lines = findings.map((finding) => {
    const { severity, file, line, column } = finding;
    return annotationLine({ level: severity, title: heading(finding), message: detail(finding), file, line, column });
  });
  const level = proof.verdict === "open" ? "warning" : "notice";
  const message = safeText(verdictSentence(proof));
  return lines.join("") + annotationLine({ level, title: `${name}: ${proof.verdict}`, message });
}

/** Only what makes the command exit with 1 fails. A verdict that is open is skipped, so that it never reads as a pass. */
function testCases({ findings, waived, proof }: CheckResult): TestCase[] {
  const caseOf = (finding: Finding, status: TestCase["status"], message: string): TestCase => {
    const { file, line } = finding;
    return { name: heading(finding), file, line, status, message, detail: detail(finding) };
  };
  const sentence = verdictSentence(proof);
  const status = proof.verdict === "proved" ? "passed" : "skipped";
  return [
    { name: `verdict: ${proof.verdict}`, status, message: sentence, detail: safeText(sentence) },
    ...findings.map((one) => caseOf(one, one.severity === "error" ? "failed" : "passed", one.message)),
    ...waived.map((one) => caseOf(one, "skipped", `Waived: ${one.reason}`)),
  ];
}

export const CHECK_FORMATS = {
  sarif: sarifLog,
  github: annotations,
  junit: (result, name) => junitXml(name, testCases(result)),
} satisfies Record<string, (result: CheckResult, factoryName: string) => string>;
