import { from } from "rxjs";
import { describe, expect, it } from "vitest";
import { boardOf, bytesOf, eventsOf, factoryOf, place, stepsOf, storyOf } from "../support/build";

const submit = (name, args?, atMs = 0, workType = "job") => ({
  type: "submit",
  submission: { name, workType },
  args,
  atMs,
});
const play = (factory, scenario, ...commands) => stepsOf({ factory, scenario, commands$: from(commands) });
const signed = (...parameters) => ({ invocationSignature: { parameters } });
const json = (value) => JSON.parse(JSON.stringify(value));
const lastAnswer = (steps) => steps.findLastIndex(({ command }) => command);
const argument = (name) => `\${${name}}`;
const DO = { inputs: ["job:new"], outputs: ["job:complete"] };

const looping = (parameter) =>
  factoryOf(
    ["job"],
    {
      redo: { inputs: ["job:new"], outputs: ["job:new"] },
      stop: {
        type: "LOGICAL_MOVE",
        inputs: ["job:new"],
        outputs: ["job:failed"],
        guards: [{ type: "VISIT_COUNT", workstation: "redo", maxVisits: 9, maxVisitsArgument: "rounds" }],
      },
    },
    signed({ name: "rounds", aliases: ["r"], ...parameter }),
  );
const visitsIn = (steps) =>
  steps
    .at(-1)
    .snapshot.works()
    .map(({ visits }) => visits.redo);

describe("a submission's own arguments", () => {
  it("give each Work its visit limit, over the run's, also after a checkpoint", () => {
    const [factory, scenario] = [looping({}), { args: { rounds: 3 } }];
    const steps = play(factory, scenario, submit("a", { rounds: 1 }), submit("b", { r: "5" }), submit("c"));
    expect(visitsIn(steps)).toEqual([1, 5, 3]);
    const at = lastAnswer(steps);
    expect(bytesOf(stepsOf({ factory, scenario, from: json(steps[at].checkpoint()) }))).toBe(
      bytesOf(steps.slice(at + 1)),
    );
  });

  it("act but are written nowhere if sensitive, so the run's take their place after a restart", () => {
    const [factory, scenario] = [looping({ sensitive: true }), { args: { rounds: 3 } }];
    const steps = play(factory, scenario, submit("a", { rounds: "+00007" }), { type: "replace", factory, atMs: 1 });
    expect(visitsIn(steps)).toEqual([7]);
    expect(
      JSON.stringify(steps.map((step) => [step, step.checkpoint(), step.snapshot.works(), step.snapshot.blocked()])),
    ).not.toContain("+00007");
    expect(visitsIn(stepsOf({ factory, scenario, from: steps[lastAnswer(steps)].checkpoint() }))).toEqual([3]);
  });

  it("pass to emitted Work and to new outputs, and set timeouts and emit limits", () => {
    const limits = { maxGeneratedWorkItems: 5, maxGeneratedWorkItemsArgument: "most" };
    const factory = factoryOf(["job", "part"], {
      split: { inputs: ["job:new"], outputs: ["job:complete", "part:new"], limits },
      make: {
        inputs: ["part:new"],
        outputs: ["part:complete"],
        limits: { maxExecutionTime: argument("wait"), maxRetries: 1 },
      },
    });
    const spawn = { works: [{ name: "{lead}{n}", workTypeName: "part", count: 2 }] };
    const scenario = { rules: [{ selector: { workstation: "split" }, outcomes: [{ spawn }] }] };
    const steps = play(factory, scenario, submit("a", { wait: "1s" }), submit("b", { most: 1 }), submit("c"));
    const states = (name) =>
      boardOf(steps.at(-1))
        .filter((work) => work.startsWith(name))
        .map((work) => work.split(":")[1])
        .join();
    expect(["a", "b", "c"].map(states)).toEqual([
      "complete,failed,failed,failed",
      "failed",
      "complete,complete,complete,complete",
    ]);
  });

  it("give each controller its interval", () => {
    const factory = factoryOf(["job", "tick"], {
      timer: { behavior: "CRON", cron: { every: argument("every") }, inputs: ["job:new"], outputs: ["tick:complete"] },
    });
    factory.workTypes[1].states.push({ name: "skipped", type: "TERMINAL" });
    const steps = play(
      factory,
      { until: "1h" },
      submit("a", { every: "20m" }),
      submit("b", { every: "30m" }),
      submit("c"),
    );
    const intervals = eventsOf(steps).flatMap(
      ({ payload }) => payload.works?.[0].tags?.["agent_factory.time.interval"] ?? [],
    );
    expect(intervals).toEqual(["20m", "30m", "20m", "20m", "30m"]);
  });

  const workers = [
    { name: "crew", model: argument("model"), modelProvider: "CLAUDE" },
    { name: "guest", resources: [{ name: "desks", capacity: 1 }] },
  ];
  const resources = [{ name: "desks", capacity: 1 }];

  it("choose the worker, with its rules and its pools, in a join too", () => {
    const factory = factoryOf(
      ["job", "part"],
      { do: { ...DO, inputs: ["job:new", place("part:new")], worker: argument("who") } },
      { workers, resources },
    );
    const rules = [{ selector: { worker: "guest" }, outcomes: [{ durationMs: 7 }] }];
    const scenario = {
      args: { who: "crew" },
      rules,
      initialSubmissions: ["x", "y", "z"].map((name) => ({ name, workType: "part" })),
    };
    const steps = play(factory, scenario, submit("a", { who: "guest" }), submit("b", { who: "guest" }), submit("c"));
    expect(storyOf(steps)).toEqual(["7 do ACCEPTED a+x", "14 do ACCEPTED b+z", "60000 do ACCEPTED c+y"]);
    const at = lastAnswer(steps) + 1;
    expect(steps[at].snapshot.blocked().map(({ name, reason }) => `${name} ${reason}`)).toEqual([
      "z capacity",
      "b capacity",
    ]);
    expect(bytesOf(stepsOf({ factory, scenario, from: json(steps[at].checkpoint()) }))).toBe(
      bytesOf(steps.slice(at + 1)),
    );
  });

  it("choose the model, whose throttle holds back no other", () => {
    const guards = [{ type: "INFERENCE_THROTTLE_GUARD", modelProvider: "CLAUDE", model: "big", refreshWindow: "1s" }];
    const rules = [
      { selector: { input: { name: "a" } }, outcomes: [{ failure: "throttle", durationMs: 1 }, { durationMs: 1 }] },
      { outcomes: [{ durationMs: 1 }] },
    ];
    const commands = [
      submit("a", { model: "big" }),
      submit("b", { model: "big" }, 5),
      submit("c", { model: "small" }, 5),
    ];
    const steps = play(factoryOf(["job"], { do: DO }, { workers, resources, guards }), { rules }, ...commands);
    expect(storyOf(steps)).toEqual(["1 do FAILED a", "6 do ACCEPTED c", "1002 do ACCEPTED a", "1002 do ACCEPTED b"]);
  });

  it.each([[{ round: 1 }], [{ rounds: 4 }], [{ rounds: [1] }], ["rounds"]])(
    "refuse the submission if they are %j",
    (args) => {
      const steps = play(looping({ choices: ["1", "2"] }), {}, submit("a", args));
      expect(steps[lastAnswer(steps)].command.refused[0].path[0]).toBe("args");
      expect(boardOf(steps.at(-1))).toEqual([]);
    },
  );
});

it("refuses arguments that choose a model whose cost a quota could not count", () => {
  const factory = factoryOf(["job"], { do: DO }, { workers: [{ name: "crew", model: argument("model") }] });
  const scenario = {
    args: { model: "large" },
    rules: [{ outcomes: [{ tokens: { input: 1, output: 1 } }] }],
    prices: { large: { input: 2, output: 2 }, small: { input: 1, output: 1 } },
    quotas: [{ worker: "crew", per: "1h", cost: 1 }],
  };
  const steps = play(factory, scenario, submit("a", { model: "small" }), submit("b", { model: "unknown" }));
  expect(steps.flatMap(({ command }) => command ?? []).map(({ refused }) => refused)).toMatchObject([
    undefined,
    [{ path: ["args"], message: expect.stringContaining('a row for "unknown"') }],
  ]);
});
