import { describe, expect, test } from "vitest";
import { version } from "../../package.json";
import { queueFactory, routes, shop, station, works } from "../analysis/summary-factories";
import { factoryOf } from "../support/build";
import { workspace } from "./command";

const packingFails = [{ selector: { workstation: "pack" }, outcomes: [{ result: "failed" }] }];
const orders = {
  type: "FACTORY_REQUEST_BATCH",
  requestId: "monday",
  works: [
    { name: "lamp", workTypeName: "order" },
    { name: "invoice", workTypeName: "brief" },
  ],
  relations: [{ type: "DEPENDS_ON", sourceWorkName: "invoice", targetWorkName: "lamp" }],
};
const files = { "factory.json": shop, "orders.json": orders, "fails.json": { rules: packingFails } };

describe("the report", () => {
  test("says how the run ended, where the time went and what was assumed", () => {
    const { code, stdout, stderr } = workspace(files).command("run", ".");
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout).toMatch(/^shop finished after 2m of virtual time/);
    expect(stdout).toMatch(/^pack +1 +1 +0s +0s +1m$/m);
    expect(stdout).toMatch(/^hands +2 +1 +25%$/m);
    expect(stdout).toContain("made up one of type order");
    expect(stdout).toContain("Every dispatch of accept and pack was accepted after 1m.");
  });

  test("of a stuck run says why Work waits and what waits on it, and exits 1", () => {
    const { code, stdout } = workspace(files).command("run", ".", "--work", "orders.json", "--scenario", "fails.json");
    expect(code).toBe(1);
    expect(stdout).toMatch(/1 in order:waiting, waiting for a partner\n +lamp\n +ship: .*parcel:packed/);
    expect(stdout).toContain("Work of the same name has failed, in parcel:failed.");
    expect(stdout).toContain("Waiting on it: invoice.");
  });

  test("does not call a schedule a partner", () => {
    const send = { behavior: "CRON", cron: { schedule: "0 * * * *" }, inputs: ["job:new"], outputs: ["job:complete"] };
    const inputs = { "f.json": factoryOf(["job"], { send }), "s.json": { initialSubmissions: works("job", "a") } };
    const { stdout } = workspace(inputs).command("run", "f.json", "--scenario", "s.json");
    expect(stdout).toContain("1 in job:new, waiting for a schedule");
  });

  test("stays short when thousands wait", () => {
    const names = Array.from({ length: 3_000 }, (_, index) => `order-${index}`);
    const scenario = { rules: packingFails, initialSubmissions: works("order", ...names) };
    const { stdout } = workspace({ ...files, "many.json": scenario }).command("run", ".", "--scenario", "many.json");
    expect(stdout).toContain("3,000 in order:waiting");
    expect(stdout.split("\n").length).toBeLessThan(50);
  });

  test("sets expected beside actual, and `expect` decides the exit code", () => {
    const { command, save } = workspace(files);
    save("expect.json", { expect: { places: { "order:complete": { min: 2 } } } });
    const unmet = command("run", ".", "--scenario", "expect.json");
    expect(unmet.code).toBe(1);
    expect(unmet.stdout).toMatch(/^order:complete +at least 2 +1 +NOT MET$/m);

    save("expect.json", { rules: packingFails, expect: { status: "stuck" } });
    expect(command("run", ".", "--scenario", "expect.json").code).toBe(0);
  });

  test("lists the batches that the board refused", () => {
    const submit = { works: [{ name: "again", workId: "taken", workTypeName: "brief" }] };
    const scenario = {
      initialSubmissions: works("order", "a", "b"),
      rules: [{ selector: { workstation: "pack" }, outcomes: [{ submit }] }],
    };
    const { command } = workspace({ ...files, "twice.json": scenario });
    expect(command("run", ".", "--scenario", "twice.json").stdout).toMatch(/Refused[^$]*"taken" is already in use/);
    expect(command("run", ".", "--scenario", "twice.json", "--json").stderr).toContain("already in use");
  });

  test("names the stations of an endless loop, and the flag that raises its limit", () => {
    const spin = { name: "spin", type: "LOGICAL_MOVE", inputs: routes("job:init"), outputs: routes("job:init") };
    const { command } = workspace({ "factory.json": { ...queueFactory(1), workstations: [spin] } });
    const { code, stdout } = command("run", ".", "--limit", "maxZeroDurationBatches=50");
    expect(code).toBe(1);
    expect(stdout.split("\n\n")[1]).toMatch(/spin[^$]*--limit maxZeroDurationBatches=500$/);
  });
});

describe("outputs", () => {
  test("--events - keeps standard output for the events, which equal the file's and the recording's", () => {
    const { command, read } = workspace(files);
    const inputs = ["run", ".", "--work", "orders.json", "--scenario", "fails.json"];
    const streamed = command(...inputs, "--events", "-");
    const summary = JSON.parse(
      command(...inputs, "--json", "--events", "events.ndjson", "--record", "run.json").stdout,
    );
    const recording = JSON.parse(read("run.json"));

    expect(streamed.stderr).toContain("shop got stuck");
    expect(streamed.stdout).toBe(read("events.ndjson"));
    expect(
      streamed.stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual(recording.events);
    expect(recording.events).toHaveLength(summary.events);
    expect(recording.emulator).toMatchObject({ status: "stuck", blocked: summary.blocked, unroutable: [] });
  });

  test.each([
    [["--events", "orders.json"], /would overwrite one of the inputs/],
    [["--record", "./factory.json"], /would overwrite one of the inputs/],
    [["--events", "out", "--record", "./out"], /both write to/],
    [["--events", "out", "--record", "missing/out"], /its folder does not exist/],
  ])("%j is refused, and nothing is written", (flags, message) => {
    const { command, list, read } = workspace(files);
    const { code, stderr } = command("run", ".", "--work", "orders.json", ...flags);
    expect(code).toBe(2);
    expect(stderr).toMatch(message);
    expect(list()).toEqual(Object.keys(files).sort());
    expect([read("orders.json"), read("factory.json")]).toEqual([JSON.stringify(orders), JSON.stringify(shop)]);
  });
});

describe("flags", () => {
  const summaryOf = ({ stdout }: { stdout: string }) => JSON.parse(stdout);

  test("--seed, --capacity and --until override the scenario", () => {
    const scenario = {
      seed: "one",
      rules: [{ outcomes: [{ duration: { exponential: { mean: "10m" } } }] }],
      initialSubmissions: works("job", "a", "b", "c"),
    };
    const { command } = workspace({ "factory.json": queueFactory(1), "s.json": scenario });
    const run = (...flags: string[]) => summaryOf(command("run", ".", "--scenario", "s.json", "--json", ...flags));
    const plain = run();
    expect(run("--seed", "one")).toEqual(plain);
    expect(run("--seed", "two").virtualElapsedMs).not.toBe(plain.virtualElapsedMs);
    expect(run("--capacity", "servers=3").resources).toMatchObject([{ capacity: 3, peak: 3 }]);
    expect(run("--until", "1s")).toMatchObject({ status: "horizon", virtualElapsedMs: 1_000 });
  });

  test("--arg reaches the Factory, and --mock-workers decides outcomes", () => {
    const serve = station("serve", ["job:init"], ["job:complete"], { limits: { maxExecutionTime: `\${patience}` } });
    const { command } = workspace({
      "factory.json": { ...queueFactory(1), workstations: [serve] },
      "mocks.json": { mockWorkers: [{ workstationName: "serve", runType: "reject" }] },
    });
    expect(summaryOf(command("run", ".", "--json", "--arg", "patience=5s")).virtualElapsedMs).toBe(15_000);
    expect(summaryOf(command("run", ".", "--json", "--mock-workers", "mocks.json")).work.failed).toBe(1);
  });

  test.each([
    [["run", "nowhere"], /nowhere.*no such/],
    [["run", ".", "--scenario", "typo.yaml"], /typo\.yaml:2:\d+ .*Did you mean "pack"/],
    [["run", ".", "--until", "soon"], /--until/],
    [["run", ".", "--capacity", "hand=1"], /--capacity hand.*Did you mean "hands"/],
    [["run", ".", "--capacity", "hands=many"], /not a whole number/],
    [["run", ".", "--arg", "bare"], /as in --arg every=30m/],
    [["run", ".", "--limit", "maxEvent=5"], /Did you mean "maxEvents"/],
    [["run", ".", "--scenario", "a", "--scenario", "b"], /already given/],
    [["run", ".", "--scenario", "ages.yaml"], /Shorten the scenario's durations/],
    [["run", ".", "--jsno"], /Did you mean --json/],
    [["rnu"], /Did you mean run/],
    [[], /Usage/],
  ])("%j exits 2 with what to do", (args, message) => {
    const { code, stdout, stderr } = workspace({
      ...files,
      "typo.yaml": "rules:\n  - selector: { workstation: pakc }\n    outcomes: [{}]\n",
      "ages.yaml": "startAt: 9999-12-31T23:00:00Z\nrules: [{ outcomes: [{ duration: 2d }] }]\n",
    }).command(...args);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test("--version and --help go to standard output", () => {
    const { command } = workspace();
    expect(command("--version")).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
    const help = command("--help").stdout;
    const listed = [...help.matchAll(/^ {2}(\w+) [[<]/gm)].map(([, name]) => name);
    expect(listed).toEqual([
      "run",
      "check",
      "test",
      "sweep",
      "compare",
      "serve",
      "fit",
      "forecast",
      "verify",
      "init",
      "flatten",
      "view",
      "help",
    ]);
    expect(help).toContain("Examples:");
    expect(command("run", "--help").stdout).toMatch(/--scenario[^$]*Examples:[^$]*Exit codes:/);
  });
});
