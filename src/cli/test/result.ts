import { type Expectation, hasProblem, type RunReport, type Summary } from "../../analysis";
import type { LoadedInputs } from "../../files";
import { actualText, expectedText } from "../report/expectations";
import { counted } from "../terminal/format";
import { safeText } from "../terminal/safe-text";

/** What is wrong, and where the scenario says otherwise. */
export interface Miss {
  readonly message: string;
  readonly file: string;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** One entry of `test --json`. */
export interface TestResult extends Pick<Summary, "status" | "virtualElapsedMs" | "cost"> {
  readonly file: string;
  readonly passed: boolean;
  /** Empty if the scenario expects nothing. It then passes as `run` would. */
  readonly expect: readonly Expectation[];
  readonly misses: readonly Miss[];
}

function problemText({ status, work, unroutable, refused }: Summary): string {
  const counts = [
    [work.stranded, `${work.stranded} Work stranded`],
    [unroutable.length, `${unroutable.length} Work unroutable`],
    [refused.length, `${counted(refused.length, "submission")} refused`],
  ] as const;
  const problems = counts.flatMap(([count, text]) => (count > 0 ? [text] : []));
  return `${[`The run's status is ${status}`, ...problems].join(", ")}. The scenario has no expect that allows it.`;
}

export function testResult(file: string, { scenario, locateSetting }: LoadedInputs, report: RunReport): TestResult {
  const { status, virtualElapsedMs, cost, expect = [] } = report.summary;
  const passed = !hasProblem(report.summary);
  const missAt = (path: string[], message: string): Miss => {
    const { file: written = file, line, column } = locateSetting(path);
    return { message: safeText(message), file: written, line, column };
  };
  const misses = expect
    .filter(({ met }) => !met)
    .map((miss) => {
      const { subject } = miss;
      const isPlace = Object.hasOwn(scenario.expect?.places ?? {}, subject);
      const message = `${subject}: expected ${expectedText(miss)}, actual ${actualText(miss)}`;
      return missAt(isPlace ? ["expect", "places", subject] : ["expect", subject], message);
    });
  if (!passed && misses.length === 0) misses.push(missAt([], problemText(report.summary)));
  return { file, passed, status, virtualElapsedMs, cost, expect, misses };
}
