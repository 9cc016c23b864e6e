// Random Factories that are nearly sound, so that some are proved and others fail only by a race or under load.

import { place } from "../support/build";
import { dice } from "../support/random-run";

const TYPES = { new: "INITIAL", done: "TERMINAL", binned: "TERMINAL", failed: "FAILED" };
const DURATIONS = ["1m", "1m", "2m", "3m", "7m"];

const named = (id, matchInput) => place(id, { type: "SAME_NAME", matchInput });
const traced = (id, matchInput) => place(id, { type: "SAME_TRACE_ID", matchInput });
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
  const hasPool = chance(50);
  const work = (name, inputs, outputs, rest = {}) => ({
    name,
    worker: "crew",
    resources: hasPool && chance(75) ? [{ name: "hands", capacity: 1 }] : [],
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
  const approval = (name, from, to, back) =>
    move(name, [from], [to], { type: "HUMAN_APPROVAL", onRejection: routes([back]) });
  // The order is submitted, and so is tied to its job by nothing but what the guard compares.
  const meet = (tie) => (n, from, to) => [
    approval(`prepare${n}`, from, `job:waiting${n}`, "job:failed"),
    approval(`sign${n}`, "order:new", "order:signed", "order:signed"),
    move(`join${n}`, [`job:waiting${n}`, tie("order:signed", "job")], [to]),
    ...mostly(move(`drop${n}`, ["job:failed", tie("order:signed", "job")], ["job:binned"])),
  ];
  return {
    review: (n, from, to) => [
      work(`review${n}`, [from], [to], { onRejection: routes([from]) }),
      move(`breaker${n}`, [from], [chance(80) ? "job:failed" : `job:aside${n}`], visits(`review${n}`, int(1, 3))),
    ],
    // Only a rejection and then a retry give enough visits to get aside.
    rework: (n, from, to) => [
      work(`review${n}`, [from], [to], { onRejection: routes([`job:back${n}`]), limits: { maxRetries: 2 } }),
      work(`rework${n}`, [`job:back${n}`], [from]),
      move(`giveUp${n}`, [`job:back${n}`], ["job:failed"], visits(`review${n}`, 2)),
      move(`breaker${n}`, [from], [pick(["job:binned", `job:aside${n}`])], visits(`review${n}`, 2)),
    ],
    // Jobs from two places queue for one pool.
    queue: (n, from, to) => [
      work(`rough${n}`, [from], [`job:rough${n}`], { onRejection: routes([`job:spoilt${n}`]), resources: [] }),
      work(`finish${n}`, [`job:rough${n}`], [to], { resources: [{ name: "bench", capacity: 1 }] }),
      work(`mend${n}`, [`job:spoilt${n}`], [to], { resources: [{ name: "bench", capacity: 1 }] }),
    ],
    meetByName: meet(named),
    meetByTrace: meet(traced),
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

export const SECTIONS = Object.keys(sections(dice(0)));

/** With `only`, the Factory is that one section. */
export function randomShop(seed, only?) {
  const d = dice(seed);
  const builders = sections(d);
  const names = only ? [only] : d.list(1, 2, () => d.pick(SECTIONS));
  const stop = (n) => (n === 0 ? "job:new" : n === names.length ? "job:done" : `job:at${n}`);
  const workstations = names.flatMap((name, n) => builders[name](n, stop(n), stop(n + 1)));
  const types = new Map();
  for (const { workType, state } of workstations.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]))
    types.set(workType, (types.get(workType) ?? new Set(["new", "failed"])).add(state));
  return {
    name: "shop",
    workTypes: [...types].map(([name, states]) => ({
      name,
      states: [...states].map((name) => ({ name, type: TYPES[name] ?? "PROCESSING" })),
    })),
    resources: [
      { name: "hands", capacity: d.int(1, 2) },
      { name: "bench", capacity: 1 },
    ],
    workers: [{ name: "crew" }],
    workstations,
  };
}

const orderGuard = (workstations) =>
  workstations.flatMap(({ inputs }) => inputs).find(({ state }) => state === "signed")?.guards[0];

/** Two jobs that are there at the start. Each has its order, if the Factory takes any; or else one may need the other. */
export function twoJobs({ workstations }, isChained) {
  const guard = orderGuard(workstations);
  const names = ["ash", "elm"];
  if (!guard) {
    const relation = { type: "DEPENDS_ON", sourceWorkName: "elm", targetWorkName: "ash", requiredState: "done" };
    const works = names.map((name) => ({ name, workType: "job" }));
    return { works, relations: isChained ? [relation] : [] };
  }
  const batch = (...works) => ({ type: "FACTORY_REQUEST_BATCH", works });
  return names.flatMap((name) => {
    const [job, order] = ["job", "order"].map((workTypeName) => ({ name, workTypeName }));
    return guard.type === "SAME_NAME" ? [batch(job), batch(order)] : batch(job, { ...order, name: `${name}-order` });
  });
}

/** Every kind of outcome, with many ties. Without `initialSubmissions`, two jobs come at random times. */
export function randomDay(seed, { workstations }, initialSubmissions?) {
  const { int } = dice(seed);
  const duration = { samples: DURATIONS };
  const setbacks = [
    { result: "failed" },
    { result: "rejected", weight: 3 },
    { failure: "retryable", weight: 3 },
    { failure: "terminal" },
  ];
  const timed = (choices) => [{ weight: 8 }, ...choices].map((choice) => ({ ...choice, duration }));
  const approvals = workstations.filter(({ type }) => type === "HUMAN_APPROVAL");
  const arrivals = ["ash", "elm"].flatMap((name) => {
    const at = `${int(0, 6)}m`;
    return ["job", ...(orderGuard(workstations) ? ["order"] : [])].map((workTypeName) => ({
      at,
      submit: { type: "FACTORY_REQUEST_BATCH", currentChainingTraceId: name, works: [{ name, workTypeName }] },
    }));
  });
  return {
    schemaVersion: "factory-emulator-scenario/v2",
    seed,
    until: "3h",
    ...(initialSubmissions ? { initialSubmissions } : { arrivals }),
    rules: [
      ...approvals.map(({ name }) => ({ selector: { workstation: name }, choices: timed([{ result: "rejected" }]) })),
      { choices: timed(setbacks) },
    ],
  };
}
