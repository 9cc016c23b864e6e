import { countText } from "../../common";
import { annotationLine } from "../ci/github";
import { junitXml } from "../ci/junit";
import { expectationTable } from "../report/expectations";
import { counted, durationText } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import type { TestResult } from "./result";

function tally(results: readonly TestResult[]): string {
  const passed = results.filter((result) => result.passed).length;
  return `${counted(results.length, "scenario")}: ${countText(passed)} passed, ${countText(results.length - passed)} failed.\n`;
}

function detailLines(result: TestResult): string[] {
  return result.expect.length > 0 ? expectationTable(result) : result.misses.map(({ message }) => message);
}

function resultText(result: TestResult): string {
  const { passed, file, status, virtualElapsedMs, expect } = result;
  const expected = expect.length > 0 ? counted(expect.length, "expectation") : "no expect";
  const headline = `${passed ? "pass" : "FAIL"}  ${safeText(file)} (${status}, ${durationText(virtualElapsedMs)}, ${expected})`;
  return `${[headline, ...(passed ? [] : detailLines(result)).map((line) => `      ${line}`)].join("\n")}\n`;
}

function annotations({ file, misses }: TestResult): string[] {
  return misses.map((miss) => annotationLine({ level: "error", title: `${file} failed`, ...miss }));
}

export const TEST_FORMATS = {
  text: (results) => `${results.map(resultText).join("")}\n${tally(results)}`,
  github: (results) => results.flatMap(annotations).join("") + tally(results),
  junit: (results, factoryName) =>
    junitXml(
      factoryName,
      results.map((result) => ({
        name: result.file,
        file: result.file,
        status: result.passed ? "passed" : "failed",
        message: result.misses.map(({ message }) => message).join("; "),
        detail: detailLines(result).join("\n"),
      })),
    ),
} satisfies Record<string, (results: readonly TestResult[], factoryName: string) => string>;
