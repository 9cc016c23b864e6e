// Short ways to write small Factories, and to run them.
import { VirtualTimeScheduler } from "rxjs";
import { emulate } from "../../src";

export const place = (id, guard?) => {
  const [workType, state] = id.split(":");
  return { workType, state, ...(guard && { guards: [guard] }) };
};

const places = (ids) => ids?.map((id) => (typeof id === "string" ? place(id) : id));

/** Each type gets the states new, mid, late, complete and failed. */
export function factoryOf(types, stations, rest = {}) {
  const states = Object.entries({
    new: "INITIAL",
    mid: "PROCESSING",
    late: "PROCESSING",
    complete: "TERMINAL",
    failed: "FAILED",
  });
  return {
    name: "shop",
    workTypes: types.map((name) => ({ name, states: states.map(([name, type]) => ({ name, type })) })),
    workers: [{ name: "crew", modelProvider: "CLAUDE" }],
    workstations: Object.entries(stations).map(([name, station]) => {
      const lists = ["inputs", "outputs", "onContinue", "onRejection", "onFailure"].map((list) => [
        list,
        places(station[list]),
      ]);
      return { name, ...(station.type ? {} : { worker: "crew" }), ...station, ...Object.fromEntries(lists) };
    }),
    ...rest,
  };
}

/** Runs to the end at once. An error is thrown, with the steps before it as `steps`. */
export function stepsOf(options, onStep?) {
  const scheduler = new VirtualTimeScheduler();
  const steps = [];
  let failure: Error | undefined;
  emulate({ ...options, scheduler }).subscribe({
    next(step) {
      steps.push(step);
      onStep?.(step);
    },
    error(error) {
      failure = error;
    },
  });
  scheduler.flush();
  if (failure) throw Object.assign(failure, { steps });
  return steps;
}

export const eventsOf = (steps) => steps.flatMap(({ events }) => events);

export const bytesOf = (steps) =>
  eventsOf(steps)
    .map((event) => JSON.stringify(event))
    .join("\n");

/** Each response as `time station OUTCOME names`. */
export function storyOf(steps) {
  const names = new Map();
  return steps.flatMap(({ events, virtualElapsedMs }) =>
    events.flatMap(({ type, context, payload }) => {
      for (const { workId, name } of payload.works ?? payload.outputWork ?? []) names.set(workId, name);
      if (type !== "DISPATCH_RESPONSE") return [];
      return `${virtualElapsedMs} ${payload.transitionId} ${payload.outcome} ${context.workIds.map((id) => names.get(id)).join("+")}`;
    }),
  );
}

export const boardOf = (step) =>
  step.snapshot.works().map(({ name, workType, state }) => `${name} ${workType}:${state}`);

export const reasonsOf = (step) => step.snapshot.blocked().map(({ name, reason }) => `${name} ${reason}`);
