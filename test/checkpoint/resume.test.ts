import fc from "fast-check";
import { describe, expect, it } from "vitest";
import factory from "../../fixtures/bakery/factory.json";
import scenario from "../../fixtures/bakery/scenario.v2.json";
import { createFactoryEmulatorSession, FACTORY_EMULATOR_LIMIT_HARD_CAPS } from "../../src";
import { bytesOf, stepsOf } from "../support/build";
import { randomRun, seeded, stepsOfDrawn } from "../support/random-run";
import { optionsOf, viaText } from "./support";

function sessionOf({ factory, scenario }, from?, write?) {
  const batches = [];
  const sink = { write: write ?? (async (events) => void batches.push({ events })) };
  const session = createFactoryEmulatorSession({
    factory,
    scenario,
    sink,
    from,
    limits: FACTORY_EMULATOR_LIMIT_HARD_CAPS,
  });
  return { session, batches };
}

function stepsUpToLimit(options) {
  try {
    return stepsOf(options);
  } catch (error) {
    if (error.code !== "execution_paused") throw error;
    return error.steps;
  }
}

describe("the stream resumes to the same bytes", () => {
  it("from every step of the sample", () => {
    const steps = stepsOf({ factory, scenario });
    for (const [index, step] of steps.entries()) {
      const rest = stepsOf({ factory, scenario, from: viaText(step.checkpoint()) });
      expect(bytesOf(rest)).toBe(bytesOf(steps.slice(index + 1)));
    }
  });

  it("from wherever a limit stopped it, even before its first batch", () => {
    const property = fc.property(randomRun, fc.integer({ min: 1, max: 80 }), (run, maxEvents) => {
      const first = stepsUpToLimit({ ...optionsOf(run), limits: { maxEvents } });
      const commands = run.commands.slice(first.filter(({ command }) => command).length);
      const rest = stepsOf({ ...optionsOf({ ...run, commands }), from: viaText(first.at(-1).checkpoint()) });
      expect(bytesOf([...first, ...rest])).toBe(bytesOf(stepsOfDrawn(run)));
    });
    fc.assert(property, seeded(40));
  });

  it("at each subscription, whatever becomes of the checkpoint that it was given", () => {
    const steps = stepsOf({ factory, scenario });
    const from = steps[20].checkpoint();
    const text = JSON.stringify(from);
    expect(bytesOf(stepsOf({ factory, scenario, from }))).toBe(bytesOf(stepsOf({ factory, scenario, from })));
    expect(JSON.stringify(from)).toBe(text);
    from.state.works[0].tags.size = "small";
    expect(JSON.stringify(steps[20].checkpoint())).toBe(text);
  });
});

describe("a session", () => {
  const calls = fc.array(fc.oneof(fc.constant("next"), fc.constant("command"), fc.nat(50_000)), {
    minLength: 6,
    maxLength: 16,
  });

  /** With `isRelay`, each call goes to a new session, made from a checkpoint of the one before. */
  async function play(run, calls, isRelay) {
    const commands = [...run.commands];
    const written = [];
    const write = async (events) => void written.push({ events });
    let { session } = sessionOf(run, undefined, write);
    await session.start();
    const seen = [];
    for (const call of [...calls, 200_000, "close"]) {
      if (isRelay) {
        session = sessionOf(run, viaText(session.checkpoint()), write).session;
        await session.start();
      }
      const { atMs: _, type, submission, ...request } = (call === "command" && commands.shift()) || {};
      if (type) await session[type](submission ?? request).catch(({ diagnostics }) => seen.push(diagnostics));
      else if (call === "close") await session.close();
      else await (typeof call === "number" ? session.advanceBy(call) : session.advanceToNext());
      const { phase, blocked, virtualElapsedMs, budgetUsage } = session.status();
      seen.push({ phase, blocked, virtualElapsedMs, budgetUsage });
    }
    return { bytes: bytesOf(written), seen, last: session.checkpoint() };
  }

  it("that is replaced from its checkpoint after every call gives the same bytes and statuses", async () => {
    const property = fc.asyncProperty(randomRun, calls, async (run, calls) => {
      expect(await play(run, calls, true)).toEqual(await play(run, calls, false));
    });
    await fc.assert(property, seeded(20));
  });

  it("hands over to the stream, between two steps too", async () => {
    const property = fc.asyncProperty(randomRun, fc.nat(20_000), async ({ factory, scenario }, cutMs) => {
      const steps = stepsOf({ factory, scenario });
      const { session, batches } = sessionOf({ factory, scenario });
      await session.start();
      await session.advanceBy(Math.min(cutMs, steps.at(-1).virtualElapsedMs));
      const rest = stepsOf({ factory, scenario, from: viaText(session.checkpoint()) });
      expect(bytesOf([...batches, ...rest])).toBe(bytesOf(steps));
    });
    await fc.assert(property, seeded(30));
  });

  it("comes back to its checkpoint on reset()", async () => {
    const from = stepsOf({ factory, scenario })[20].checkpoint();
    const { session, batches } = sessionOf({ factory, scenario }, from);
    const playOn = async () => {
      expect((await session.start()).batches).toEqual([]);
      expect(session.checkpoint()).toEqual(from);
      await session.advanceBy(600_000);
      return bytesOf(batches.splice(0));
    };
    const first = await playOn();
    session.reset();
    expect(first).not.toBe("");
    expect(await playOn()).toBe(first);
  });

  it("leaves a batch that the sink refused out of its checkpoint", async () => {
    let isDown = false;
    const { session } = sessionOf({ factory, scenario }, undefined, async () => {
      if (isDown) throw new Error("offline");
    });
    expect(session.checkpoint).toThrow(expect.objectContaining({ code: "invalid_lifecycle" }));
    await session.start();
    const before = session.checkpoint();
    isDown = true;
    await expect(session.advanceToNext()).rejects.toThrow("offline");
    expect(session.checkpoint()).toEqual(before);
  });

  it("that is made from a finished run is closed once started, and writes nothing", async () => {
    const { session, batches } = sessionOf({ factory, scenario }, stepsOf({ factory, scenario }).at(-1).checkpoint());
    await session.start();
    expect(session.status().phase).toBe("closed");
    await expect(session.advanceToNext()).rejects.toMatchObject({ code: "invalid_lifecycle" });
    expect(batches).toEqual([]);
  });
});

it("a checkpoint from before a mock's usage gave tokens goes on with them", () => {
  const scenarioWith = (fields) => ({ rules: [{ outcomes: [{ duration: 5, ...fields }] }], until: "1h" });
  const from = stepsOf({ factory, scenario: scenarioWith({}) })[0].checkpoint();
  expect(stepsOf({ factory, scenario: scenarioWith({ tokens: { input: 3 } }), from }).at(-1).status).toBe("horizon");
});
