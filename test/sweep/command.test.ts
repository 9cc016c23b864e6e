import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sweep } from "../../src/analysis";
import { csvText } from "../../src/cli/plan/csv";
import { PlanProgress } from "../../src/cli/plan/progress";
import { planText } from "../../src/cli/plan/report";
import { capacityList } from "../../src/cli/sweep/flags";
import { sweepReport, sweepRows } from "../../src/cli/sweep/report";
import { MAIN, workspace } from "../cli/command";
import { deadEnd, jobs, queueFactory, sometimesStuck, tailor, tailorScenario } from "./support";

const files = { "factory.json": tailor, "week.json": tailorScenario };
const words = (line) => `sweep . --scenario week.json ${line}`.split(" ");

test("the result does not depend on --jobs", () => {
  const { command } = workspace(files);
  const [one, three] = [1, 3].map((count) => command(...words(`--vary needles=1..2 --runs 30 --json --jobs ${count}`)));
  expect(one).toMatchObject({ code: 0, stderr: "" });
  expect(three).toEqual(one);
  const figure = { mean: expect.any(Number), low: expect.any(Number), high: expect.any(Number) };
  expect(JSON.parse(one.stdout).points[1]).toMatchObject({
    capacities: { needles: 2 },
    runs: 30,
    virtualElapsedMs: figure,
    cost: figure,
    failedShare: figure,
    stuckShare: figure,
    workTypes: [{ name: "job", finished: figure, unfinished: figure, leadTimeMs: figure }],
    resources: [
      { name: "knives", utilization: figure },
      { name: "needles", utilization: figure },
    ],
  });
});

test("stuck runs exit 1, and the report's flags repeat one", () => {
  const { command } = workspace({ "factory.json": deadEnd, "week.json": sometimesStuck });
  const { code, stdout, stderr } = command(...words("--vary servers=1,2 --runs 20 --csv -"));
  expect(code).toBe(1);
  expect(stdout).toMatch(/^"servers.capacity","runs","averagedRuns","stuckRuns",.*\n1,20,.*\n2,20,.*\n$/);
  expect(stderr).toMatch(/servers +Stuck runs +Total time/);
  const flags = stderr.match(/given: (--seed .*)/)[1].split(" ");
  expect(command("run", ".", "--scenario", "week.json", ...flags).stdout).toContain("got stuck");
});

test("the text names the bottleneck, and where more capacity stops helping", async () => {
  const result = await sweep({
    factory: queueFactory(1),
    scenario: { initialSubmissions: jobs(4) },
    vary: { servers: [1, 2, 4, 8] },
  });
  const text = planText(sweepReport("queue", result)).replaceAll("\n  ", " ");
  expect(text).toContain("Bottleneck at servers=1: the pool servers, 100% in use. Work waits longest for it at serve.");
  expect(text).toContain(
    "more than 4 stops helping; going on to 8 gains no more than 5%. Going from 2 to 8 cuts total time by 50%.",
  );
});

test.each(["=1+1", "+1", "-1", "@SUM(A1)"])("the name %s stays text in a CSV", async (name) => {
  const factory = JSON.parse(JSON.stringify(queueFactory(1)).replace(/"(servers|serve|job)"/g, `"${name}"`));
  const result = await sweep({ factory, scenario: { initialSubmissions: jobs(2, name) }, vary: { [name]: [1] } });
  const cells = csvText(sweepRows(result)).split(/[,\n]/);
  const named = cells.filter((cell) => cell.includes(name));
  expect(named).toEqual(expect.arrayContaining([`"'${name}"`, `"'${name}.capacity"`, `"'${name}.leadTimeMs.mean"`]));
  expect(named.filter((cell) => !cell.startsWith(`"'${name}`))).toEqual([]);
  expect(cells).toContain("120000");
});

describe("bad flags", () => {
  test("a list may hold ranges", () => {
    expect(capacityList("0, 2..4,8")).toEqual([0, 2, 3, 4, 8]);
  });

  test.each([
    ["", "not a whole number"],
    ["1,,2", "not a whole number"],
    ["-1", "not a whole number"],
    ["4..2", "not a rising range"],
    ["1..2..3", "not a rising range"],
    ["1..1000000000000", "limit of 1000"],
  ])("the list %j is refused", (text, message) => {
    expect(() => capacityList(text)).toThrow(message);
  });

  test.each([
    ["--vary needles", "Write it as in --vary agents=1,2,4."],
    ["--vary needels=1,2", 'error: --vary needels: The Factory has no pool "needels". Did you mean "needles"?'],
    ["--vary needles=1,2 --capacity needles=3", '--capacity and --vary both set the pool "needles".'],
    ["--vary needles=1,2 --runs 6000000", "error: --runs: That is 12000000 runs in all, and the limit is 10000000."],
    ["--runs 0", '"0" is not a whole number of at least 1.'],
    ["--jobs 257", "The limit is 256."],
    ["--runs 1000000 --report nowhere/sweep.html", "its folder does not exist"],
    ["--report week.json", "would overwrite one of the inputs"],
  ])("%s exits 2 and writes nothing", (line, message) => {
    const { command, list } = workspace(files);
    expect(command(...words(`${line} --csv sweep.csv`))).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
    expect(list()).toEqual(Object.keys(files));
  });
});

test.skipIf(process.platform === "win32")(
  "Ctrl-C ends it within an endless run, and leaves the files as they were",
  async () => {
    const endless = { until: "forever", arrivals: [{ every: "1h", work: { workType: "job" } }] };
    const { cwd, list, read } = workspace({ "factory.json": tailor, "sweep.csv": "earlier", "week.json": endless });
    const before = list();
    const limits =
      "--limit maxEvents=1e12 --limit maxCompletedDispatches=1e12 --limit maxVirtualElapsedMs=1e14 --limit maxWorkItems=1e9";
    const child = spawn(process.execPath, [MAIN, ...words(`--csv sweep.csv --report sweep.html ${limits}`)], { cwd });
    onTestFinished(() => void child.kill("SIGKILL"));
    const stderr = child.stderr.toArray();
    await vi.waitFor(() => expect(list()).toHaveLength(before.length + 2), 60_000);
    child.kill("SIGINT");
    expect(await once(child, "close")).toEqual([130, null]);
    expect([String(await stderr), list(), read("sweep.csv")]).toEqual(["Interrupted.\n", before, "earlier"]);
  },
);

test("progress shows on a terminal alone, with the time left, and is erased", () => {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const [terminal, pipe] = [true, false].map((isTTY) => {
    const written = [];
    const progress = new PlanProgress("Sweeping", { isTTY, write: (text) => written.push(text) });
    progress.update({ doneRuns: 500, totalRuns: 2_000 });
    vi.advanceTimersByTime(10_000);
    progress.stop();
    vi.advanceTimersByTime(10_000);
    return written.slice(-2);
  });
  expect(terminal).toEqual(["\r\u001b[KSweeping: 500 of 2,000 runs, about 30s left. Ctrl-C stops it.", "\r\u001b[K"]);
  expect(pipe).toEqual([]);
});
