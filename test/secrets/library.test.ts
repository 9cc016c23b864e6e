import { lastValueFrom, toArray } from "rxjs";
import { expect, onTestFinished, test } from "vitest";
import { emulate, parseRecording, RecordingFactoryEventSink } from "../../src";
import { check, fit as fitScenario, sweep } from "../../src/analysis";
import { recordedFactory } from "../../src/events/recorded-factory";
import { redactRecording } from "../../src/events/redact-recording";
import { parseJson } from "../../src/files/json-text";
import { parseYaml } from "../../src/files/yaml-text";
import { checkFactory } from "../../src/model/factory/parse";
import { redactScenario } from "../../src/model/factory/scenario-secrets";
import { eventRedactor, redactFactory } from "../../src/model/factory/secrets";
import { readModel } from "../../src/model/model";
import { serve } from "../../src/server/serve";
import { client } from "../server/support";
import { batch, factoryOf, MOVE, play, routes, rule, station, V2 } from "../support/small-factory";
import { acting, actingScenario, expectClean, inert, inertScenario, leaksIn } from "./support";

const V1 = {
  schemaVersion: "factory-emulator-scenario/v1",
  id: "old",
  factory: { name: "small" },
  seed: "s",
  startAt: "2030-01-07T00:00:00.000Z",
  rules: [],
  unmatched: { behavior: "outcome", outcome: { result: "accepted", durationMs: 1 } },
};
const HEADER = { schemaVersion: "factory-recording/v1", id: "r", title: "r" };
const MARKER = { redacted: true, provenance: "DECLARED_SECRET" };

const stepsOf = (factory, scenario) => lastValueFrom(emulate({ factory, scenario }).pipe(toArray()));
const eventsOf = async (factory, scenario) => (await stepsOf(factory, scenario)).flatMap(({ events }) => events);

async function served(factory, scenario) {
  const server = await serve({ factory, scenario, speed: 0, port: 0 });
  onTestFinished(() => server.close());
  return client(server.url);
}

function messageOf(attempt: () => unknown): string {
  try {
    attempt();
  } catch (error) {
    return `${error.message} ${JSON.stringify(error)}`;
  }
  throw new Error("It was accepted.");
}

test.each([
  ["inert", inert, inertScenario],
  ["acting", acting, actingScenario],
])("%s secrets are in nothing that the library gives out", async (_, factory, scenario) => {
  expect(leaksIn([factory, scenario]).length).toBeGreaterThan(2);
  const steps = await stepsOf(factory, scenario);
  const events = steps.flatMap((step) => step.events);
  const sink = new RecordingFactoryEventSink({ recording: { ...HEADER, factory }, maxEvents: 1_000 });
  await sink.write(events);
  const api = await served(factory, scenario);
  await api.advance(3 * 3_600_000);
  const paths = ["/factory/~current", "/emulator/scenario", "/emulator/checkpoint", "/emulator/status", "/work"];
  const answers = await Promise.all(paths.map(async (path) => (await api.get(path)).body));
  const { model } = readModel(factory, { schemaVersion: V2, ...scenario });
  const definitions = model.net.stations.map(({ definition }) => definition);
  expectClean(
    {
      events,
      snapshots: steps.map(({ snapshot }) => [snapshot.works(), snapshot.dispatches(), snapshot.blocked()]),
      checkpoints: steps.slice(0, -1).map((step) => step.checkpoint()),
      recording: sink.snapshot(),
      model: [model.echo, model.scenario, model.net.factory, definitions],
      fit: fitScenario({
        ...HEADER,
        factory,
        events,
        emulator: { scenario, status: "stuck", blocked: [], unroutable: [] },
      }),
      check: check({ factory, scenario, runs: 2 }),
      answers,
    },
    /marmalade|the-b/,
  );
  expectClean({ sweep: await sweep({ factory, scenario, runs: 1 }) }, /points/);
});

test("a secret still acts, and what it would show in is marked", async () => {
  const steps = await stepsOf(acting, actingScenario);
  const events = steps.flatMap((step) => step.events);
  const firings = events.filter(({ type, payload }) => type === "WORK_REQUEST" && payload.works[0].tags);
  expect(firings.map(({ context }) => context.eventTime.slice(11, 19))).toEqual(["02:11:59", "04:23:58"]);
  expect(firings[0].payload.works[0].tags["agent_factory.time.interval"]).toBe("[redacted]");
  expect(events.find(({ type }) => type === "DISPATCH_RESPONSE").payload.durationMillis).toBe(120_000);
  expect(steps.flatMap(({ snapshot }) => snapshot.dispatches())[0].worker).toBe(`\${who}`);
  expect(JSON.stringify(steps.at(-1).snapshot.blocked())).toContain("[redacted] visits of do");
});

test("a secret limit on emitted Work holds, and its error does not tell it", async () => {
  const limits = { maxGeneratedWorkItemsArgument: "most" };
  const factory = factoryOf([station("plan", "a:init > a:complete", { limits })], {
    invocationSignature: { parameters: [{ name: "most", sensitive: true, defaultValue: 1 }] },
  });
  const rules = [rule("plan", { spawn: batch("x@b y@b") })];
  const run = await play(factory, { rules, initialSubmissions: batch("w@a") });
  expect(run.responses()[0].error).toMatch(/holds 2 Work, and the limit is \[redacted\]$/);
});

test("ids and hashes do not depend on secrets, so a redacted run gives the same bytes", async () => {
  const events = await eventsOf(inert, inertScenario);
  expect(await eventsOf(redactFactory(inert), redactScenario(inertScenario, inert))).toEqual(events);
  expect(await eventsOf(inert, { ...inertScenario, args: { greeting: "other" } })).not.toEqual(events);
  const [{ payload }] = events;
  expect(payload.factory.workstations[0].env).toEqual({ TILL: "[redacted]" });
  expect(payload.factory.workers[0].model).toBe(`\${password}`);
  expect(payload.factory.examples[0].args).toEqual({ greeting: "hello" });
  expect(events[3].payload.works[0].tags).toEqual({ env: "staging" });
});

test("a scenario v1 gets the Factory as given, secrets aside; the server gives it hosted's echo", async () => {
  const { invocationSignature: _, ...rest } = inert;
  const parameters = [{ name: "p", default_value: "canary", sensitive: "true" }];
  const factory = { ...rest, examples: [], invocation_signature: { parameters } };
  const [{ payload }] = await eventsOf(factory, V1);
  expect(payload.factory.invocation_signature).toEqual({ parameters: [{ name: "p", sensitive: "true" }] });
  expectClean({ echo: payload.factory }, /"definition"/);
  const api = await served(factory, V1);
  expect((await api.get("/factory/~current")).body).toEqual((await eventsOf(factory, {}))[0].payload.factory);
  expect((await api.get("/emulator/scenario")).body.schemaVersion).toBe(V2);
});

test("the echo has hosted's required fields, and types as authored", async () => {
  const classificationRoutes = [{ label: "on", outputs: routes("a:late") }];
  const factory = factoryOf(
    [
      station("look", "a:init > a:mid", { type: "model_workstation" }),
      { name: "sort", type: "CLASSIFIER_WORKSTATION", worker: "agent", inputs: routes("a:mid"), classificationRoutes },
      station("shelve", "a:late > a:complete", { ...MOVE, worker: undefined }),
    ],
    { workers: ["MODEL_WORKER", "LOGICAL_MOVE"].map((type, index) => ({ name: index ? "mover" : "agent", type })) },
  );
  const echo = (await eventsOf(factory, {}))[0].payload.factory;
  expect(echo.workers).toEqual([{ name: "agent", type: "MODEL_WORKER" }, { name: "mover" }]);
  expect(echo.workstations).toMatchObject([{ type: "MODEL_WORKSTATION" }, { outputs: [] }, { worker: "" }]);
  expect(checkFactory(echo).issues).toEqual([]);
});

test("an invocation's text is no payload where it stands for a sensitive parameter", async () => {
  const parameters = [{ name: "key", sensitive: true, choices: ["canary-a"], bindings: [{ kind: "STDIN" }] }];
  const workTypes = inert.workTypes.map((type) => ({
    ...type,
    handlingBehavior: type.name === "a" ? ["DEFAULT"] : [],
  }));
  const api = await served({ ...inert, workTypes, examples: [], invocationSignature: { parameters } }, {});
  const bodies = [{ content: "canary" }, { args: { key: "canary-a" } }, { args: { key: "canary-z" } }];
  const answers = await Promise.all([
    ...bodies.map((body) => api.post("/invocations", { ...body, timeoutMillis: 1 })),
    api.post("/invocations", '{"args": {"key": canary}}'),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 400, 400]);
  expectClean({ all: [answers, await api.history(), await api.get("/work")] }, /WORK_REQUEST/);
});

test.each([
  ["choices", () => emulate({ factory: inert, scenario: { args: { keys: "canary-c" } } })],
  ["a duration", () => emulate({ factory: acting, scenario: { args: { limit: "canary" } } })],
  ["an interval", () => emulate({ factory: acting, scenario: { args: { every: "canary" } } })],
  ["a declared worker", () => emulate({ factory: acting, scenario: { args: { who: "canary" } } })],
  ["an object", () => emulate({ factory: inert, scenario: { args: "pw=canary" } })],
  [
    "a list",
    () => emulate({ factory: { name: "f", invocationSignature: { parameters: [{ defaultValues: "canary" }] } } }),
  ],
  ["backslash", () => parseJson('{"workers": [{"env": {"KEY": "canary\\d"}}]}')],
  ["alias", () => parseYaml("env:\n  KEY: *canary\n", new Map())],
  ["Quote text", () => parseYaml("env:\n  KEY: !canary\n", new Map())],
  ["JSON", () => parseRecording('{"env": {"KEY": canary}}\n')],
])("a refusal that speaks of %s quotes no secret", (cause, attempt) => {
  expectClean({ message: messageOf(attempt) }, new RegExp(cause));
});

test("a stored event loses the secrets in its Factory, tags, errors and environment", () => {
  const event = (payload) => ({ type: "ANY", payload });
  const tags = { env: "staging", "agent_factory.time.interval": "7919s" };
  const stored = [
    event({ factory: inert }),
    event({ works: [{ tags }] }),
    event({ command: { env: { K: "canary" } } }),
  ];
  const redacted = stored.map(eventRedactor(acting));
  expectClean({ redacted }, /staging/);
  expect(redacted.map(eventRedactor(acting))).toEqual(redacted);
});

test("a recording loses a secret that a worker repeated", async () => {
  const events = await eventsOf(inert, { ...inertScenario, rules: [rule("fill", { output: "saw canary-env" })] });
  expectClean({ recording: redactRecording({ ...HEADER, factory: inert, events }) }, /saw \[redacted\]/);
});

test("readers take hosted's marker anywhere", async () => {
  const events = structuredClone(await eventsOf(inert, inertScenario));
  const { factory } = events[0].payload;
  Object.assign(factory.workers[0], { model: MARKER, timeout: MARKER });
  Object.assign(factory.invocationSignature.parameters[1], { defaultValues: MARKER });
  Object.assign(events.find(({ type }) => type === "DISPATCH_RESPONSE").payload, { output: MARKER, error: MARKER });
  const recording = parseRecording(events.map((event) => JSON.stringify(event)).join("\n"));
  expect(recording.factory.workers[0].model).toBe("[redacted]");
  expect(fitScenario(recording).workstations).toMatchObject([{ name: "fill", dispatches: 1 }]);
  expect(JSON.stringify(fitScenario({ ...HEADER, events }))).not.toContain(MARKER.provenance);
  const recorded = recordedFactory(recording);
  expect(checkFactory(recorded.factory).issues).toEqual([]);
  expect(recorded.warnings[0].message).toContain('"timeout"');
});

test("a model that a secret chooses is priced and limited, and goes by its placeholder", async () => {
  const factory = factoryOf([station("do", "a:init > a:complete")], {
    workers: [{ name: "agent", model: `\${model}` }],
    invocationSignature: { parameters: [{ name: "model", sensitive: true }] },
  });
  const scenario = {
    args: { model: "canary" },
    initialSubmissions: batch("x@a y@a"),
    rules: [rule("do", { tokens: { input: 1_000_000, output: 0 } })],
    prices: { canary: { input: 3, output: 0 } },
    quotas: [{ model: "canary", per: "1h", dispatches: 1 }],
  };
  const steps = await stepsOf(factory, scenario);
  const events = steps.flatMap((step) => step.events);
  const shown = redactScenario(scenario, factory);
  const swept = await sweep({ factory, scenario, sensitivity: true });
  const blocked = steps.flatMap(({ snapshot }) => snapshot.blocked());
  expectClean({ events, blocked, shown, swept }, /\$\{model\}/);
  expect(swept.points[0]).toMatchObject({ cost: { mean: 6 }, virtualElapsedMs: { mean: 3_600_010 } });
  expect(await eventsOf(factory, shown)).toEqual(events);
});

test("a used-up quota does not name the worker that a secret chooses", async () => {
  const factory = factoryOf([station("do", "a:init > a:complete", { worker: `\${who}` })], {
    invocationSignature: { parameters: [{ name: "who", sensitive: true, defaultValue: "agent" }] },
  });
  const quotas = [{ worker: "agent", per: "1h", dispatches: 1 }];
  const run = await play(factory, { initialSubmissions: batch("x@a y@a"), quotas });
  expect(run.responses().flatMap(({ error }) => error ?? [])).toEqual([
    `the quota of \${who} (1 dispatch per 1h) is used up`,
  ]);
});
