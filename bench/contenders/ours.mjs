import { createFactoryEmulatorSession, emulate, FACTORY_EMULATOR_LIMIT_HARD_CAPS } from "factory-emulator";

/** From the raw inputs each time, so validation counts. */
export function streamOf(emulate) {
  return ({ factory, scenario, dispatches }, repeats) => {
    const run = (take) =>
      emulate({ factory, scenario }).forEach(({ events }) => {
        for (const event of events) take(event);
      });
    return { run, dispatches, repeats };
  };
}

export const stream = streamOf(emulate);

export function createSession({ factory, scenario }, take) {
  const write = async (events) => {
    for (const event of events) take(event);
  };
  return createFactoryEmulatorSession({ factory, scenario, sink: { write }, limits: FACTORY_EMULATOR_LIMIT_HARD_CAPS });
}

export function session(workload, repeats) {
  const run = async (take) => {
    const running = createSession(workload, take);
    await running.start();
    await running.advanceBy(3_600_000);
    await running.close();
  };
  return { run, dispatches: workload.dispatches, repeats };
}
