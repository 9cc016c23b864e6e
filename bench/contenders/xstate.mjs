import { assign, createActor, SimulatedClock, setup } from "xstate";
import { PIPELINE } from "../workloads.mjs";
import { Events } from "./events.mjs";

const { stages, poolSize } = PIPELINE;

/**
 * One machine for the whole shop, with an event for each dispatch that ends. An actor and a timer for each Work would
 * be the textbook form, but SimulatedClock sorts all its timers again after each one, and overflows the stack. So
 * dispatches that are due together share a timer.
 */
const shop = setup({
  actions: {
    begin: ({ context: { events, cohorts, clock }, self }, { work, stage }) => {
      const { durationMs } = stages[stage];
      const dueMs = clock.now() + durationMs;
      events.request(work, stage);
      if (!cohorts.has(dueMs)) {
        cohorts.set(dueMs, []);
        clock.setTimeout(() => {
          const cohort = cohorts.get(dueMs);
          cohorts.delete(dueMs);
          events.at(dueMs);
          for (const event of cohort) self.send(event);
        }, durationMs);
      }
      cohorts.get(dueMs).push({ type: stages[stage].name, work });
    },
    end: ({ context, event }, stage) => context.events.response(event.work, stage),
  },
}).createMachine({
  context: ({ input }) => ({ ...input, free: poolSize, waiting: [], served: 0 }),
  on: {
    submit: { actions: { type: "begin", params: ({ event }) => ({ work: event.work, stage: 0 }) } },
    cut: [
      {
        guard: ({ context }) => context.free > 0,
        actions: [
          { type: "end", params: 0 },
          { type: "begin", params: ({ event }) => ({ work: event.work, stage: 1 }) },
          assign({ free: ({ context }) => context.free - 1 }),
        ],
      },
      { actions: [{ type: "end", params: 0 }, ({ context, event }) => context.waiting.push(event.work)] },
    ],
    sew: [
      {
        guard: ({ context }) => context.served < context.waiting.length,
        actions: [
          { type: "end", params: 1 },
          { type: "begin", params: ({ event }) => ({ work: event.work, stage: 2 }) },
          { type: "begin", params: ({ context }) => ({ work: context.waiting[context.served], stage: 1 }) },
          assign({ served: ({ context }) => context.served + 1 }),
        ],
      },
      {
        actions: [
          { type: "end", params: 1 },
          { type: "begin", params: ({ event }) => ({ work: event.work, stage: 2 }) },
          assign({ free: ({ context }) => context.free + 1 }),
        ],
      },
    ],
    press: { actions: { type: "end", params: 2 } },
  },
});

export function inXState(workload, repeats) {
  const run = (take) => {
    const events = new Events(take);
    const clock = new SimulatedClock();
    const cohorts = new Map();
    const actor = createActor(shop, { clock, input: { events, cohorts, clock } }).start();
    for (const work of events.start(workload)) actor.send({ type: "submit", work });
    while (cohorts.size > 0) clock.set(Math.min(...cohorts.keys()));
    actor.stop();
    events.end();
  };
  return { run, dispatches: workload.dispatches, repeats };
}
