// Random Factories that are nearly sound, so that some are proved and others fail only by a race or under load.

import { place } from "../support/build";
import { dice } from "../support/random-run";

const TYPES = { new: "INITIAL", done: "TERMINAL", binned: "TERMINAL", failed: "FAILED" };
const DURATIONS = ["1m", "1m", "2m", "3m", "7m"];

const named = (id, matchInput) => place(id, { type: "SAME_NAME", matchInput });
const routes = (ids) => ids.map((id) => (typeof id === "string" ? place(id) : id));
const move = (name, inputs, outputs, rest = {}) => ({
  name,
  type: "LOGICAL_MOVE",
  inputs: routes(inputs),
  outputs: routes(outputs),
  ...rest,
});
const visits = (workstation, maxVisits) => ({ guards: [{ type: "VISIT_COUNT", workstation, maxVisits }] });

/** Each takes a job from `from` to `to`, and may lack a part that it needs. */
function sections({ chance, pick, int }) {
  const work = (name, inputs, outputs, rest = {}) => ({
    name,
    worker: "crew",
    resources: chance(50) ? [{ name: "hands", capacity: 1 }] : [],
    inputs: routes(inputs),
    outputs: routes(outputs),
    ...rest,
  });
  const mostly = (station) => (chance(88) ? [station] : []);
  const fork = (n, from, to, tie = named) => [
    work(`fork${n}`, [from], [`job:waiting${n}`, `part${n}:new`]),
    work(`make${n}`, [`part${n}:new`], [`part${n}:made`]),
    move(`join${n}`, [`job:waiting${n}`, tie(`part${n}:made`, "job")], [to, `part${n}:done`]),
    ...mostly(move(`rescue${n}`, [`job:waiting${n}`, tie(`part${n}:failed`, "job")], ["job:failed"])),
  ];
  return {
    review: (n, from, to) => [
      work(`review${n}`, [from], [to], { onRejection: routes([from]) }),
      move(`breaker${n}`, [from], [chance(80) ? "job:failed" : `job:aside${n}`], visits(`review${n}`, int(1, 3))),
    ],
    fork,
    looseFork: (n, from, to) => fork(n, from, to, (id) => id),
    // The second station gets Work only while the first one's pool is taken.
    overflow: (n, from, to) => [
      work(`first${n}`, [from], [to], { resources: [{ name: "hands", capacity: 1 }] }),
      work(`second${n}`, [from], [pick([to, `job:aside${n}`])], { resources: [] }),
    ],
    // Only the breaker leads to the failed state, from where Work goes on.
    salvage: (n, from, to) => [
      work(`try${n}`, [from], [to], { onFailure: routes([from]), limits: { maxRetries: 2 } }),
      move(`salvage${n}`, ["job:failed"], [pick(["job:binned", `job:aside${n}`])]),
    ],
    swept: (n, from, to) => [
      ...fork(n, from, to),
      move(`sweep${n}`, [`job:waiting${n}`], ["job:binned"], {
        behavior: "CRON",
        cron: { every: "5m", ...(chance(50) && { expiryWindow: "30s" }) },
      }),
      ...mostly(move(`drop${n}`, [`part${n}:made`, named("job:binned", `part${n}`)], [`part${n}:done`])),
    ],
    brood: (n, from, to) => {
      const children = (state, type) => place(`part${n}:${state}`, { type, parentInput: "job" });
      return [
        work(`fork${n}`, [from], [`job:waiting${n}`, `part${n}:new`]),
        work(`make${n}`, [`part${n}:new`], [`part${n}:done`]),
        move(`close${n}`, [`job:waiting${n}`, children("done", "ALL_CHILDREN_COMPLETE")], [to]),
        ...mostly(move(`abandon${n}`, [`job:waiting${n}`, children("failed", "ANY_CHILD_FAILED")], ["job:failed"])),
      ];
    },
  };
}

export function randomShop(seed) {
  const d = dice(seed);
  const builders = Object.values(sections(d));
  const count = d.int(1, 2);
  const stop = (n) => (n === 0 ? "job:new" : n === count ? "job:done" : `job:at${n}`);
  const workstations = Array.from({ length: count }, (_, n) => d.pick(builders)(n, stop(n), stop(n + 1))).flat();
  const types = new Map();
  for (const { workType, state } of workstations.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]))
    types.set(workType, (types.get(workType) ?? new Set(["new", "failed"])).add(state));
  return {
    name: "shop",
    workTypes: [...types].map(([name, states]) => ({
      name,
      states: [...states].map((name) => ({ name, type: TYPES[name] ?? "PROCESSING" })),
    })),
    resources: [{ name: "hands", capacity: d.int(1, 2) }],
    workers: [{ name: "crew" }],
    workstations,
  };
}

/** Two jobs, at random times, with every kind of outcome and with many ties. */
export function randomDay(seed) {
  const { int } = dice(seed);
  const duration = { samples: DURATIONS };
  const setbacks = [
    { result: "failed" },
    { result: "rejected" },
    { failure: "retryable", weight: 3 },
    { failure: "terminal" },
  ];
  return {
    schemaVersion: "factory-emulator-scenario/v2",
    seed,
    until: "12h",
    arrivals: ["ash", "elm"].map((name) => ({ at: `${int(0, 6)}m`, submit: { name, workType: "job" } })),
    rules: [{ choices: [{ weight: 8 }, ...setbacks].map((choice) => ({ ...choice, duration })) }],
  };
}
