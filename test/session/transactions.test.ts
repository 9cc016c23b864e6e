import { describe, expect, test, vi } from "vitest";
import type { FactoryEmulatorLimits, FactoryEvent, ScenarioV2 } from "../../src";
import { batch, factoryOf, open, rule, station } from "../support/small-factory";

const LINE = factoryOf([station("s", "a:init > a:mid"), station("t", "a:mid > a:complete")]);
const ONE: ScenarioV2 = { initialSubmissions: batch("x@a") };
const BROKEN = new Error("The line is down.");

function withSink(options: object = {}) {
  const write = vi.fn(async (_: readonly FactoryEvent[]) => {});
  const close = vi.fn(async () => {});
  return { write, close, session: open(LINE, ONE, { sink: { write, close }, ...options }).session };
}

const pending = (attemptedCommand: string, pendingCommand: string) => ({
  code: "pending_transaction",
  attemptedCommand,
  pendingCommand,
});

test("while a write is in flight, nothing is committed and every command is refused", async () => {
  const { session, write } = withSink();
  let accept = () => {};
  write.mockReturnValueOnce(
    new Promise((resolve) => {
      accept = resolve;
    }),
  );
  const starting = session.start();
  await expect(session.start()).rejects.toMatchObject(pending("start", "start"));
  expect(session.reset).toThrow(expect.objectContaining(pending("reset", "start")));
  expect(session.status()).toMatchObject({
    phase: "active",
    pendingTransaction: { command: "start", phase: "sink-write", eventCount: 4 },
  });
  expect(session.state().lifecycle).toBe("pre-start");
  accept();
  expect((await starting).state.lifecycle).toBe("started");
});

test("a refused batch is rewritten by the same command, which goes on to its target and reports each batch once", async () => {
  const { session, write } = withSink();
  await session.start();
  write.mockResolvedValueOnce().mockRejectedValueOnce(BROKEN);
  await expect(session.advanceBy(25)).rejects.toBe(BROKEN);
  expect(session.status()).toMatchObject({
    phase: "error",
    virtualElapsedMs: 0,
    error: { code: "sink_write_rejected", operation: "write", command: "advanceBy", message: BROKEN.message },
  });
  await expect(session.advanceBy(26)).rejects.toMatchObject(pending("advanceBy", "advanceBy"));
  await expect(session.close()).rejects.toMatchObject(pending("close", "advanceBy"));
  const receipt = await session.advanceBy(25);
  const written = write.mock.calls.map(([events]) => events);
  expect(written[3]).toEqual(written[2]);
  expect(receipt).toMatchObject({ virtualElapsedMs: 25, batches: [written[1], ...written.slice(3)] });
  expect(Object.keys(session.status())).not.toContain("error");
});

test("a lone submission and a list of one are the same command, in any key order", async () => {
  const { session, write } = withSink();
  await session.start();
  write.mockImplementationOnce(() => {
    throw "plain text";
  });
  await expect(session.submit({ name: "y", workType: "a" })).rejects.toBe("plain text");
  expect(session.status().error?.message).toBe("plain text");
  expect((await session.submit([{ workType: "a", name: "y" }])).state.works).toHaveLength(2);
});

test.each([new Error(""), "", Object.create(null)])(
  "a rejection with nothing to say, case %#, still gets a message",
  async (reason) => {
    const { session, write } = withSink();
    write.mockRejectedValueOnce(reason);
    await expect(session.start()).rejects.toBe(reason);
    expect(session.status().error?.message).toMatch(/\w/);
    expect((await session.start()).status).toBe("started");
  },
);

test("a close that the sink refuses is repeated without its event", async () => {
  const { session, write, close } = withSink();
  await session.start();
  close.mockRejectedValueOnce(BROKEN);
  await expect(session.close()).rejects.toBe(BROKEN);
  expect(session.status()).toMatchObject({
    error: { code: "sink_close_rejected", operation: "close" },
    pendingTransaction: { phase: "sink-close", eventCount: 1 },
  });
  expect(session.state().lifecycle).toBe("started");
  expect((await session.close()).batch).toMatchObject([{ type: "SESSION_COMPLETED" }]);
  expect([write.mock.calls.length, close.mock.calls.length]).toEqual([2, 2]);
});

test("reset drops a pending batch, leaves the sink alone, and the run gives the same bytes again", async () => {
  const { session, write, close } = withSink();
  const first = await session.start();
  write.mockRejectedValueOnce(BROKEN);
  await expect(session.advanceToNext()).rejects.toBe(BROKEN);
  expect(session.reset()).toMatchObject({ status: "reset", state: { lifecycle: "pre-start" } });
  expect(session.status().phase).toBe("idle");
  expect(JSON.stringify(await session.start())).toBe(JSON.stringify(first));
  expect(close).not.toHaveBeenCalled();
});

test("yieldControl follows every nth batch of a call, even its last, and its failure leaves nothing pending", async () => {
  const yieldControl = vi.fn().mockRejectedValueOnce(BROKEN);
  const { session } = withSink({ yieldControl, limits: { maxSynchronousBatches: 2 } });
  await session.start();
  await expect(session.advanceBy(20)).rejects.toBe(BROKEN);
  expect([session.status().phase, session.state().counters.commands]).toEqual(["ready", 1]);
  expect((await session.advanceBy(10)).batches).toHaveLength(2);
  expect(yieldControl).toHaveBeenCalledTimes(2);
});

describe("limits", () => {
  const budget = "budget-exceeded";

  test.each<[FactoryEmulatorLimits, object, number]>([
    [
      { maxCompletedDispatches: 1 },
      { kind: budget, limit: "completedDispatches", observed: 2, virtualElapsedMs: 20 },
      10,
    ],
    [{ maxEvents: 5 }, { kind: budget, limit: "events", observed: 6, virtualElapsedMs: 10 }, 0],
    [{ maxEvents: 5, maxVirtualElapsedMs: 5 }, { limit: "events" }, 0],
    [{ maxVirtualElapsedMs: 19 }, { limit: "virtualElapsedMs", configured: 19, observed: 20 }, 10],
    [{ maxVirtualElapsedMs: 20 }, { limit: "virtualElapsedMs", observed: 30 }, 20],
  ])("%j pauses with %j, and the session can still close", async (limits, diagnostic, committedMs) => {
    const { session } = open(LINE, ONE, { limits });
    await session.start();
    await expect(session.advanceBy(30)).rejects.toMatchObject({ code: "execution_paused", diagnostic });
    await expect(session.advanceBy(-1)).rejects.toMatchObject({ code: "invalid_duration" });
    expect(session.status()).toMatchObject({
      phase: "error",
      virtualElapsedMs: committedMs,
      error: { operation: "execute", diagnostic },
    });
    expect((await session.close()).state.counters.commands).toBe(2);
    expect(session.status().phase).toBe("closed");
  });

  test("too many Work at once pause a start, a submit before it is checked, and a step", async () => {
    const limits = { maxSynchronousWorkItems: 1 };
    const tooMany = { diagnostic: { kind: "bounded-work-exceeded", limit: "synchronousWorkItems", observed: 2 } };
    await expect(
      open(LINE, { initialSubmissions: batch("x@a y@a") }, { limits }).session.start(),
    ).rejects.toMatchObject(tooMany);
    const { session } = open(LINE, ONE, { limits });
    await session.start();
    await expect(session.submit(batch("y@nope z@nope"))).rejects.toMatchObject(tooMany);
    await session.submit(batch("y@a"));
    expect(session.status().phase).toBe("ready");
    await expect(session.advanceToNext()).rejects.toMatchObject(tooMany);
  });

  test("steps that take no time are counted across commands, until the host submits", async () => {
    const loop = factoryOf([station("s", "a:init > a:init")]);
    const { session } = open(
      loop,
      { ...ONE, rules: [rule("s", { duration: 0 })] },
      { limits: { maxZeroDurationBatches: 2 } },
    );
    await session.start();
    for (const name of ["y", "z"]) {
      await session.advanceToNext();
      await session.advanceToNext();
      await expect(session.advanceToNext()).rejects.toMatchObject({
        diagnostic: { kind: "zero-duration-cycle", observed: 3 },
      });
      await session.submit({ name, workType: "b" });
    }
  });
});
