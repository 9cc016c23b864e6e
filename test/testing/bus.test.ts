import fc from "fast-check";
import { expect, it } from "vitest";
import { emulate } from "../../src";
import { createEventBus, labels } from "../../src/testing";
import { factoryOf } from "../support/build";
import { marbles } from "../support/marbles";
import { seeded } from "../support/random-run";

const event = (id, type = "WORK_REQUEST") => ({ id, type, context: {}, payload: {} });
const idsOf = (events) => events.map(({ id }) => id);

function listen(bus, type?) {
  const heard = [];
  bus.on(type).subscribe(({ id }) => heard.push(id));
  return heard;
}

it("delivers and lists by type, and replays nothing", () => {
  const bus = createEventBus();
  bus.publish(event(0));
  const [all, responses] = [listen(bus), listen(bus, "DISPATCH_RESPONSE")];
  bus.publish([event(1, "DISPATCH_RESPONSE"), event(2)]);
  bus.publish({ events: [event(3, "constructor")] });
  expect([all, responses]).toEqual([[1, 2, 3], [1]]);
  expect(idsOf(bus.published("WORK_REQUEST"))).toEqual([0, 2]);
  expect(idsOf(bus.published("constructor"))).toEqual([3]);
  expect(idsOf(bus.published())).toEqual([0, 1, 2, 3]);
});

it("refuses whole, and delivers nothing of, a batch that would overfill it", async () => {
  const bus = createEventBus({ maxEvents: 2 });
  const heard = listen(bus);
  bus.publish(event(0));
  await expect(bus.write([event(1), event(2)])).rejects.toMatchObject({ code: "capacity_exceeded" });
  bus.publish(event(3));
  expect(() => bus.publish(event(4))).toThrow("3 events, above its 2");
  expect([heard, idsOf(bus.published()), bus.dropped]).toEqual([[0, 3], [0, 3], 0]);
});

it("or keeps the newest, delivers all and counts the rest", () => {
  const property = fc.property(fc.integer({ min: 1, max: 6 }), fc.array(fc.nat(9)), (maxEvents, sizes) => {
    const bus = createEventBus({ maxEvents, overflow: "drop-oldest" });
    const heard = listen(bus);
    const sent = [];
    for (const length of sizes) {
      bus.publish(Array.from({ length }, () => event(sent.push(sent.length) - 1)));
      expect(idsOf(bus.published())).toEqual(sent.slice(-maxEvents));
    }
    expect([heard, bus.dropped]).toEqual([sent, Math.max(0, sent.length - maxEvents)]);
  });
  fc.assert(property, seeded(50));
});

it("keeps its subscribers through reset(), with room anew", () => {
  const { publish, published, reset, on } = createEventBus({ maxEvents: 1 });
  const heard = listen({ on });
  publish(event(0));
  reset();
  expect(published()).toEqual([]);
  publish(event(1));
  expect([heard, idsOf(published())]).toEqual([[0, 1], [1]]);
});

it("shows every subscriber one order when a subscriber publishes", () => {
  const bus = createEventBus();
  bus.on("WORK_REQUEST").subscribe(({ id }) => bus.publish(event(`after ${id}`, "DISPATCH_REQUEST")));
  const heard = listen(bus);
  bus.publish([event("a"), event("b")]);
  expect(heard).toEqual(["a", "b", "after a", "after b"]);
  expect(idsOf(bus.published())).toEqual(heard);
});

it("keeps frozen copies", () => {
  const bus = createEventBus();
  const original = event(0);
  bus.publish(original);
  original.payload.late = true;
  bus.published().pop();
  expect(bus.published()).toEqual([event(0)]);
  expect(Object.isFrozen(bus.published()[0].payload)).toBe(true);
});

it("is a synchronous sink for marble tests", () =>
  marbles(({ scheduler, expectObservable }) => {
    const bus = createEventBus();
    const factory = factoryOf(["job"], { saw: { inputs: ["job:new"], outputs: ["job:complete"] } });
    const scenario = { initialSubmissions: { name: "log", workType: "job" } };
    emulate({ factory, scenario, scheduler, sink: bus.publish }).subscribe();
    expectObservable(bus.on("DISPATCH_RESPONSE").pipe(labels())).toBe("1m a", { a: "saw:ACCEPTED log" });
  }));

it("refuses bad options", () => {
  expect(() => createEventBus({ maxEvents: 0 })).toThrow("maxEvents must be a whole number");
  expect(() => createEventBus({ overflow: "drop_oldest" })).toThrow('Did you mean "drop-oldest"?');
});
