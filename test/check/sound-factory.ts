// Random Factories that are sound by construction, and the faults that can be planted in them.
import fc from "fast-check";
import { place } from "../support/build";

const SECTIONS = ["step", "review", "retry", "classify", "approval", "fork"];

/** What to build: the sections that a job passes in turn, and which of them a fault goes into. */
export const blueprint = fc.record({
  sections: fc.array(fc.constantFrom(...SECTIONS), { minLength: 1, maxLength: 4 }),
  // With a pool of 1 no Work can overtake another, and an unguarded join would be sound.
  capacity: fc.integer({ min: 2, max: 3 }),
  visits: fc.integer({ min: 1, max: 4 }),
  position: fc.nat(4),
  isReversed: fc.boolean(),
});

const sameName = (id, matchInput) => place(id, { type: "SAME_NAME", matchInput });
const routes = (...ids) => ids.map((id) => (typeof id === "string" ? place(id) : id));
const move = (name, inputs, outputs, rest = {}) => ({ name, type: "LOGICAL_MOVE", inputs, outputs, ...rest });
const work = (name, from, to, rest = {}) => ({
  name,
  worker: "crew",
  resources: [{ name: "hands", capacity: 1 }],
  inputs: routes(from),
  outputs: routes(...[to].flat()),
  ...rest,
});

/** Each takes a job from `from` to `to`. Its names end in its number. */
const BUILDERS = {
  step: (n, from, to) => [work(`step${n}`, from, to)],
  review: (n, from, to, visits) => [
    work(`draft${n}`, from, `job:drafted${n}`),
    work(`review${n}`, `job:drafted${n}`, to, { onRejection: routes(from) }),
    move(`breaker${n}`, routes(from), routes("job:failed"), {
      guards: [{ type: "VISIT_COUNT", workstation: `review${n}`, maxVisits: visits }],
    }),
  ],
  retry: (n, from, to, visits) => [
    work(`retry${n}`, from, to, { onFailure: routes(from), limits: { maxRetries: visits } }),
  ],
  classify: (n, from, to) => [
    work(`sort${n}`, from, [], {
      type: "CLASSIFIER_WORKSTATION",
      outputs: undefined,
      classificationRoutes: [
        { label: "hard", outputs: routes(`job:hard${n}`) },
        { label: "easy", outputs: routes(to) },
      ],
    }),
    work(`expert${n}`, `job:hard${n}`, to),
  ],
  approval: (n, from, to) => [
    { ...move(`sign${n}`, routes(from), routes(to)), type: "HUMAN_APPROVAL", onRejection: routes("job:failed") },
  ],
  fork: (n, from, to) => [
    work(`fork${n}`, from, [`job:waiting${n}`, `part${n}:new`]),
    work(`make${n}`, `part${n}:new`, `part${n}:made`),
    move(`join${n}`, routes(`job:waiting${n}`, sameName(`part${n}:made`, "job")), routes(to, `part${n}:done`)),
    move(`rescue${n}`, routes(`job:waiting${n}`, sameName(`part${n}:failed`, "job")), routes("job:failed")),
  ],
};

function workTypesOf(workstations) {
  const types = new Map();
  JSON.stringify(workstations, (_, value) => {
    if (value?.workType) types.set(value.workType, (types.get(value.workType) ?? new Set()).add(value.state));
    return value;
  });
  const typeOf = (state) => ({ new: "INITIAL", done: "TERMINAL", failed: "FAILED" })[state] ?? "PROCESSING";
  return [...types].map(([name, states]) => ({
    name,
    states: [...new Set(["new", ...states, ...(name === "note" ? [] : ["failed"])])].map((state) => ({
      name: state,
      type: typeOf(state),
    })),
  }));
}

/** For each kind of fault: the section that it needs, and how to plant it there. Gives the finding's place. */
export const FAULTS = {
  "stranded-work": ["fork", (s, n) => s.remove(`rescue${n}`) && `job:waiting${n}`],
  "cross-matched-join": [
    "fork",
    (s, n) => s.edit(`join${n}`, { inputs: routes(`job:waiting${n}`, `part${n}:made`) }) && `join${n}`,
  ],
  "unbounded-loop": ["review", (s, n, from) => s.remove(`breaker${n}`) && from],
  "no-consumer": ["classify", (s, n) => s.remove(`expert${n}`) && `job:hard${n}`],
  "unreachable-workstation": [
    "classify",
    (s, n, _, to) =>
      s.edit(`sort${n}`, { classificationRoutes: [{ label: "easy", outputs: routes(to) }] }) && `expert${n}`,
  ],
  "impossible-claim": [
    "step",
    (s, n) => s.edit(`step${n}`, { resources: [{ name: "hands", capacity: 4 }] }) && `step${n}`,
  ],
  unroutable: [
    "step",
    (s, n, _, to) =>
      s.edit(`step${n}`, { outputs: routes(to, "note:new") }) && s.add(work("file", "note:new", "note:done")) && "file",
  ],
  "hosted-refusal": [
    "step",
    (s, n) => s.edit(`step${n}`, { onFailure: routes("job:failed", "job:failed") }) && `step${n}`,
  ],
};

/** A sound Factory with a section that `code` can be planted in; the same with it planted; and where it then shows. */
export function factoriesFor({ sections, capacity, visits, position, isReversed }, code) {
  const [needed, plant] = FAULTS[code];
  const n = position % (sections.length + 1);
  const kinds = sections.toSpliced(n, 0, needed);
  const stop = (index) => (index === 0 ? "job:new" : index === kinds.length ? "job:done" : `job:at${index}`);
  const stations = kinds.flatMap((kind, index) => BUILDERS[kind](index, stop(index), stop(index + 1), visits));
  const factoryOf = (workstations) => ({
    name: "works",
    workTypes: workTypesOf(workstations),
    resources: [{ name: "hands", capacity }],
    workers: [{ name: "crew" }],
    workstations: isReversed ? workstations.toReversed() : workstations,
  });
  const faulty = new Map(stations.map((station) => [station.name, station]));
  const tools = {
    remove: (name) => faulty.delete(name),
    edit: (name, change) => faulty.set(name, { ...faulty.get(name), ...change }),
    add: (station) => faulty.set(station.name, station),
  };
  const at = plant(tools, n, stop(n), stop(n + 1));
  return { sound: factoryOf(stations), planted: factoryOf([...faulty.values()]), at };
}
