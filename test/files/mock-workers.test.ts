import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { FACTORY, type Files, lines, load, REVIEW, refusal, route, WRITE } from "./support";

const OUTPUT = "mock worker accepted";

function loadMocks(mockFile: object, files: Files = {}) {
  return load({ "m.json": mockFile, "s.json": {}, ...files }, { mockWorkers: "m.json", scenario: "s.json" });
}

const labelled = (...labels: string[]) => ({
  outputs: undefined,
  classificationRoutes: labels.map((label) => ({ label, outputs: [route("written")] })),
});
const accept = { runType: "accept" };
const reject = (rejectConfig?: object) => ({ runType: "reject", rejectConfig });
const ENVELOPE = { outcomeFormat: "decision-envelope" };

it.each<[string, object, object, object]>([
  ["accepts, with the worker's stop token", accept, {}, { result: "accepted", output: `${OUTPUT}\nDONE` }],
  ["accepts where the token is a stop word", accept, { stopWords: ["DONE"] }, { result: "accepted" }],
  ["fails without a stop word", accept, { stopWords: ["SHIP"] }, { result: "failed" }],
  ["fails a classifier", accept, { type: "CLASSIFIER_WORKSTATION", ...labelled("a") }, { result: "failed" }],
  [
    "accepts an envelope, whatever the stop words",
    accept,
    { ...ENVELOPE, stopWords: ["SHIP"] },
    { result: "accepted" },
  ],
  [
    "takes an envelope's accepted route",
    accept,
    { ...ENVELOPE, ...labelled("blocked", "accepted") },
    { label: "accepted" },
  ],
  ["fails on reject", reject(), {}, { result: "failed", error: "mock worker exited with code 1" }],
  ["keeps a reject's streams", reject({ stdout: "out\n", stderr: "why" }), {}, { output: "out", error: "why" }],
  ["lets a stop word override a reject", reject({ stdout: "SHIP" }), { stopWords: ["SHIP"] }, { result: "accepted" }],
])("a mock %s", async (_, mock, station, outcome) => {
  const workers = [{ name: "writer", stopToken: "DONE" }, { name: "reviewer" }];
  const factory = { ...FACTORY, workers, workstations: [{ ...WRITE, ...station }, REVIEW] };
  const { scenario } = await loadMocks({ mockWorkers: [mock] }, { "factory.json": factory });
  expect(scenario.rules?.[0]).toMatchObject({
    selector: { workstation: "write" },
    outcomes: [{ ...outcome, durationMs: 0 }],
  });
});

it.each([
  { workerName: "reviewer" },
  { workstation_name: "review" },
  { workInputs: [{ state: "written" }] },
  { workInputs: [{ workType: "task" }, { workType: "task", state: "written" }] },
])("the first entry to match %j wins, and other stations accept", async (selector) => {
  const { scenario, warnings } = await loadMocks({
    mockWorkers: [
      { ...selector, runType: "REJECT" },
      { ...selector, ...accept },
    ],
  });
  expect(scenario.rules?.map((rule) => [rule.selector?.workstation, rule.outcomes?.[0]?.result])).toEqual([
    ["review", "failed"],
    ["write", "accepted"],
  ]);
  expect(warnings).toEqual([]);
});

it("goes before the scenario's rules, and leaves out those that it shadows", async () => {
  const rule = (workstation: string) => ({
    id: workstation,
    selector: { workstation },
    outcomes: [{ result: "rejected" }],
  });
  const { scenario, warnings } = await loadMocks(
    { mockWorkers: [{ workstationName: "review", ...accept }] },
    { "s.json": { rules: [rule("review"), rule("write")] } },
  );
  expect(scenario.rules).toMatchObject([
    { selector: { workstation: "review" }, outcomes: [{ output: OUTPUT }] },
    rule("write"),
  ]);
  expect(lines(warnings)).toEqual([expect.stringMatching(/^s.json:3:5 rules\[0\]: The mock file decides/)]);
});

it("leaves unmatched dispatches to a scenario that speaks of them", async () => {
  const { scenario } = await loadMocks({}, { "s.json": { unmatched: { behavior: "error" } } });
  expect(scenario.rules).toEqual([]);
});

it("warns of an entry that matches no station", async () => {
  const { warnings } = await loadMocks({
    mockWorkers: [{ workerName: "writer", workstationName: "review", ...accept }],
  });
  expect(warnings.map(({ code }) => code)).toEqual(["unused_mock"]);
});

it.each<[object, RegExp]>([
  [{ runType: "script", scriptConfig: { command: "true" } }, /runType: "script" would run a command/],
  [{ runType: "acept" }, /Did you mean "accept"/],
  [{ ...accept, workername: "writer" }, /Unknown field "workername". Did you mean "workerName"/],
  [{ ...accept, run_type: "reject" }, /two spellings/],
  [{ ...accept, workstationName: "reviw" }, /no workstation "reviw". Did you mean "review"/],
  [{ ...accept, workInputs: [{ workType: "task", state: "writen" }] }, /workInputs\[0\].state: .*"written"/],
  [reject({ exitCode: 0 }), /exitCode: Must be at least 1/],
  [{ ...accept, workInputs: [{ workId: "x" }, { channel: "y" }] }, /Only one of an entry's workInputs/],
])("refuses %j by name", async (entry, message) => {
  expect(await refusal(loadMocks({ mockWorkers: [entry] }))).toEqual([expect.stringMatching(message)]);
});

it.each<[object, number]>([
  [{ workId: "batch-r-a" }, 1],
  [{ traceId: "trace-r" }, 2],
  [{ channel: "fast", state: "written" }, 1],
  [{ channel: "slow" }, 0],
  [{ payloadHash: `sha256:${createHash("sha256").update("text").digest("hex")}` }, 1],
  [{ inputName: "task:written:to:review" }, 2],
  [{ inputName: "work" }, 0],
])("rejecting the input %j fails %i of two Work", async (selector, failed) => {
  const works = [
    { name: "a", workTypeName: "task", payload: "text" },
    { name: "b", workTypeName: "task", tags: { channel: "fast" } },
  ];
  const { factory, scenario } = await loadMocks(
    { mockWorkers: [{ ...reject(), workInputs: [selector] }] },
    { "s.json": { initialSubmissions: { type: "FACTORY_REQUEST_BATCH", requestId: "r", works } } },
  );
  const { summary } = await summariseRun({ factory, scenario });
  expect(summary).toMatchObject({ virtualElapsedMs: 0, work: { failed, terminal: 2 - failed } });
});

it("refuses passthrough", async () => {
  expect(await refusal(loadMocks({ unmatchedDispatchPolicy: "passthrough" }))).toEqual([
    expect.stringMatching(/^m.json:2:3 unmatchedDispatchPolicy: "passthrough" would run the real worker/),
  ]);
});
