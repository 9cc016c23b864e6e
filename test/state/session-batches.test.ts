import { expect, test } from "vitest";
import { createFactoryEmulatorSession } from "../../src";
import { factory, scenario, watch } from "./support";

function setUp() {
  const sink = {
    accepted: [],
    isDown: false,
    async write(events) {
      if (sink.isDown) throw new Error("offline");
      sink.accepted.push(events);
    },
  };
  const versioned = { ...scenario, schemaVersion: "factory-emulator-scenario/v2" };
  return { sink, session: createFactoryEmulatorSession({ factory, scenario: versioned, sink }) };
}

test("a session's batches$ gives each batch once, frozen, and only when the sink has accepted it", async () => {
  const { sink, session } = setUp();
  const batches = watch(session.batches$);
  await session.start();
  sink.isDown = true;
  await expect(session.advanceBy(5000)).rejects.toThrow("offline");
  expect(batches).toEqual(sink.accepted);
  sink.isDown = false;
  await session.advanceBy(5000);
  expect(batches).toEqual(sink.accepted);
  expect(batches.flat().filter(({ type }) => type === "DISPATCH_RESPONSE")).toHaveLength(2);
  expect(batches.every(Object.isFrozen)).toBe(true);
});

test("it replays nothing, goes on across a reset, and completes on close", async () => {
  const { sink, session } = setUp();
  await session.start();
  const missed = sink.accepted.length;
  const batches = [];
  const completed = session.batches$.forEach((batch) => void batches.push(batch));
  session.reset();
  await session.start();
  await session.close();
  await completed;
  expect(batches).toEqual(sink.accepted.slice(missed));
  expect(batches.at(-1)[0].type).toBe("SESSION_COMPLETED");
});
