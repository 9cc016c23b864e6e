import { describe, expect, it, vi } from "vitest";
import { hostedOrder, oldestFirst, shuffledTies } from "../../schedulers";
import { createFactoryEmulatorSession } from "../../src";
import { refusalsOf, viaText } from "../checkpoint/support";
import { workspace } from "../cli/command";
import { start } from "../server/support";
import { setUp } from "../state/support";
import { bytesOf, eventsOf, factoryOf, stepsOf, storyOf } from "../support/build";

const resources = [{ name: "hands", capacity: 1 }];
const factory = factoryOf(
  ["job"],
  {
    cut: { inputs: ["job:new"], outputs: ["job:mid"], resources },
    sand: { inputs: ["job:mid"], outputs: ["job:complete"], resources },
  },
  { resources },
);
/** `c` came last, but is under way. */
const initialSubmissions = [
  { name: "a", workType: "job" },
  { name: "b", workType: "job", tags: { rush: "yes" } },
  { name: "c", workType: "job", state: "mid" },
  ...["d", "e", "f"].map((name) => ({ name, workType: "job" })),
];
const scenario = { schemaVersion: "factory-emulator-scenario/v2", seed: "a:b", initialSubmissions };
const rushFirst = (work) => (work.tags?.rush ? 0 : 1);

/** The Work of each dispatch, in order. */
const orderOf = (options) =>
  storyOf(stepsOf({ factory, scenario, ...options }))
    .map((line) => line.at(-1))
    .join("");

describe("which Work goes first", () => {
  it.each([
    ["hosted", hostedOrder, /^caabbddeeff$/],
    ["oldest-first", oldestFirst, /^aabbcddeeff$/],
    ["shuffled-ties", shuffledTies(scenario.seed), /^c(?!aabbddeeff)((.)\2){5}$/],
  ])("under %s is the same by the option and by the scenario", (name, policy, expected) => {
    expect(orderOf({ policy })).toMatch(expected);
    expect(orderOf({ scenario: { ...scenario, policy: name } })).toBe(orderOf({ policy }));
  });

  it("is hosted's by default, and the option's rather than the scenario's", () => {
    expect(bytesOf(stepsOf({ factory, scenario }))).toBe(bytesOf(stepsOf({ factory, scenario, policy: hostedOrder })));
    expect(orderOf({ scenario: { ...scenario, policy: "oldest-first" }, policy: hostedOrder })).toBe("caabbddeeff");
  });

  it("under shuffled ties can be any of the tied Work, and no other", () => {
    const starts = Array.from({ length: 40 }, (_, seed) => orderOf({ policy: shuffledTies(seed) }).slice(0, 2));
    expect([...new Set(starts)].sort()).toEqual(["ca", "cb", "cd", "ce", "cf"]);
  });

  it("is up to a function of the user's own, which sees the Work and the workstation", () => {
    const policy = vi.fn(rushFirst);
    expect(orderOf({ policy })).toBe("bbadefcadef");
    const work = { name: "b", workType: "job", state: "mid", birthOrder: 1, queuedElapsedMs: 60_000 };
    expect(policy).toHaveBeenCalledWith(expect.objectContaining({ ...work, firstDoneElapsedMs: 60_000 }), "sand");
  });

  it("may have infinite ranks", () => {
    expect(orderOf({ policy: (work) => (work.tags ? -Infinity : Infinity) })).toBe(orderOf({ policy: rushFirst }));
  });
});

describe("a bad policy", () => {
  const withPart = (part) => (value) => Object.assign(() => 0, { [part]: () => value });

  describe.each([
    ["rank", (value) => () => value, '"a"'],
    ["tie-break", withPart("tieBreak"), '"a"'],
    ["priority", withPart("priority"), '"(cut|sand)"'],
  ])("whose %s", (_, policyGiving, subject) => {
    it.each([undefined, NaN, "1", true])("is %o ends the run with the cause, and aborts the sink", (value) => {
      const sink = { write() {}, abort: vi.fn() };
      expect(() => orderOf({ policy: policyGiving(value), sink })).toThrow(
        new RegExp(`policy must give a number .* gave "?${value}"? for ${subject}`),
      );
      expect(sink.abort).toHaveBeenCalledOnce();
    });
  });

  it("is refused at once if it is no function, or a name that no policy has", () => {
    expect(refusalsOf({ factory, scenario, policy: "oldest-first" })).toMatchObject([{ code: "invalid_policy" }]);
    expect(refusalsOf({ factory, scenario: { policy: "oldest" } })).toMatchObject([
      { message: expect.stringContaining("oldest-first") },
    ]);
  });
});

describe.each([
  ["oldestFirst", { policy: oldestFirst }],
  ["shuffledTies", { policy: shuffledTies("x:y") }],
  ["the scenario's policy", { scenario: { ...scenario, policy: "oldest-first" } }],
  ["hostedOrder over the scenario's", { scenario: { ...scenario, policy: "oldest-first" }, policy: hostedOrder }],
])("a checkpoint under %s", (_, { policy, ...given }) => {
  const inputs = { factory, scenario, ...given };
  const steps = stepsOf({ ...inputs, policy });
  const from = viaText(steps[0].checkpoint());
  /** No run here is closed, since each could still take commands. */
  const rest = eventsOf(steps.slice(1, -1));

  it("goes on under it in the stream, from every step, and so do its checkpoints", () => {
    for (const [index, step] of steps.slice(0, -1).entries()) {
      const resumed = stepsOf({ ...inputs, from: viaText(step.checkpoint()), policy: index % 2 ? policy : undefined });
      expect(bytesOf(resumed)).toBe(bytesOf(steps.slice(index + 1)));
      expect(resumed.at(-1).checkpoint()).toEqual(steps.at(-1).checkpoint());
    }
  });

  it("goes on under it in the session, after a reset too", async () => {
    const session = createFactoryEmulatorSession({ ...inputs, from, sink: { async write() {} } });
    for (let round = 0; round < 2; round++) {
      session.reset();
      await session.start();
      expect((await session.advanceBy(3_000_000)).batches.flat()).toEqual(rest);
      expect(session.checkpoint().policy).toBe(from.policy);
    }
  });

  it("goes on under it in the player", () => {
    const { player, pass, written } = setUp({ ...inputs, from, tickMs: 1_000_000 });
    player.play();
    pass(3_000_000);
    expect(written.flat()).toEqual(rest);
  });

  it("goes on under it in the server, after a restart too", async () => {
    const options = { ...inputs, state: `${workspace().cwd}/state` };
    const first = await start(options);
    expect((await first.post("/emulator/checkpoint", from)).status).toBe(200);
    await first.advance(1_000);
    await first.server.close();
    const second = await start(options);
    await second.advance(3_000_000);
    const { events } = (await second.get("/emulator/checkpoint")).body;
    const withAttempts = { ...inputs, scenario: { ...inputs.scenario, attempts: true }, from };
    const expected = eventsOf(stepsOf(withAttempts).slice(0, -1));
    expect(expected.filter(({ type }) => type.startsWith("DISPATCH_"))).toMatchObject(
      rest
        .filter(({ type }) => type.startsWith("DISPATCH_"))
        .map(({ context }) => ({ context: { workIds: context.workIds } })),
    );
    expect(events.slice(-expected.length).map((text) => JSON.parse(text))).toEqual(expected);
  });

  it("is refused under another", () => {
    for (const other of [shuffledTies("other"), rushFirst, policy === hostedOrder ? oldestFirst : hostedOrder]) {
      expect(refusalsOf({ ...inputs, from, policy: other })).toMatchObject([
        { code: "checkpoint_mismatch", path: ["from", "policy"] },
      ]);
    }
  });
});

describe("a checkpoint under the user's own policy", () => {
  const steps = stepsOf({ factory, scenario, policy: rushFirst });
  const inputs = { factory, scenario, from: viaText(steps[2].checkpoint()) };

  it("goes on in the stream and the player, if they are given it again", () => {
    expect(bytesOf(stepsOf({ ...inputs, policy: rushFirst }))).toBe(bytesOf(steps.slice(3)));
    const { player, pass, written } = setUp({ ...inputs, policy: rushFirst, tickMs: 1_000_000 });
    player.play();
    pass(3_000_000);
    expect(written.flat()).toEqual(eventsOf(steps.slice(3, -1)));
  });

  it("is refused everywhere without it", async () => {
    const cause = /a policy of your own/;
    expect(() => stepsOf(inputs)).toThrow(cause);
    expect(() => stepsOf({ ...inputs, policy: oldestFirst })).toThrow(/another policy/);
    expect(() => setUp(inputs)).toThrow(cause);
    expect(() => createFactoryEmulatorSession({ ...inputs, sink: { write() {} } })).toThrow(cause);
    const { post } = await start({ factory, scenario });
    expect(await post("/emulator/checkpoint", inputs.from)).toMatchObject({
      status: 400,
      body: { message: expect.stringMatching(cause) },
    });
  });
});
