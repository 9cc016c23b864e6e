import { quote } from "../common";
import { type FactoryWorkstation, REDACTED, type ScenarioOutcome } from "../model";
import type { MockWorker } from "./mock-file";

const ACCEPTED_OUTPUT = "mock worker accepted";
const ACCEPTED_LABEL = "accepted";

export interface StopToken {
  readonly text: string;
  readonly isSecret: boolean;
}

function failed(error: string, output: string): ScenarioOutcome {
  return { result: "failed", error, ...(output === "" ? {} : { output }) };
}

function accepted(station: FactoryWorkstation, output: string, label: string): ScenarioOutcome {
  const routes = station.classificationRoutes ?? [];
  if (routes.length === 0) return { result: "accepted", output };
  if (routes.some((route) => route.label === label)) return { result: "accepted", output, label };
  return failed(`the mock worker's label ${quote(label)} has no route`, output);
}

function judge(mock: MockWorker, station: FactoryWorkstation, stopToken: StopToken | undefined): ScenarioOutcome {
  const { stdout = "", stderr = "", exitCode = 1 } = mock.rejectConfig ?? {};
  const rejection = failed(stderr.trim() || `mock worker exited with code ${exitCode}`, stdout.trim());
  if (station.outcomeFormat === "decision-envelope") {
    return mock.runType === "reject" ? rejection : accepted(station, ACCEPTED_OUTPUT, ACCEPTED_LABEL);
  }
  const outputWith = (token: string | undefined): string =>
    mock.runType === "reject" ? stdout.trim() : [ACCEPTED_OUTPUT, token ?? []].flat().join("\n");
  const printed = outputWith(stopToken?.text);
  const output = stopToken?.isSecret ? outputWith(REDACTED) : printed;
  const { stopWords = [] } = station;
  // Stop words override the exit code either way.
  const succeeds = stopWords.length > 0 ? stopWords.some((word) => printed.includes(word)) : mock.runType === "accept";
  if (succeeds) return accepted(station, output, output.trim());
  return mock.runType === "reject" ? rejection : failed("the mock worker's output holds no stop word", output);
}

/** What the hosted runtime makes of a mock's process at `station`. A mock takes no time, so it never times out. */
export function mockOutcome(
  mock: MockWorker,
  station: FactoryWorkstation,
  stopToken: StopToken | undefined,
): ScenarioOutcome {
  const { inputTokens: input, outputTokens: output } = mock.usage ?? {};
  const tokens = (input ?? output) === undefined ? undefined : { input: input ?? 0, output: output ?? 0 };
  return { ...judge(mock, station, stopToken), durationMs: 0, ...(tokens && { tokens }) };
}
