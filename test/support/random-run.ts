// Draws a whole valid Factory and scenario, with every feature, from one seeded source.
import fc from "fast-check";
import { from } from "rxjs";
import { mix } from "../../src/common/hash";
import { stepsOf } from "./build";

const STATES = {
  new: "INITIAL",
  mid: "PROCESSING",
  late: "PROCESSING",
  complete: "TERMINAL",
  failed: "FAILED",
  skipped: "TERMINAL",
};
const NAMES = ["ash", "elm", "oak", "constructor"];

/** Even draws from a seed. fast-check's own lean towards extreme values, which would make most Factories trivial. */
export function dice(seed) {
  let count = 0;
  const int = (min, max) => min + ((mix(seed, count++) >>> 0) % (max - min + 1));
  const chance = (percent) => int(0, 99) >= 100 - percent;
  const pick = (items) => items[int(0, items.length - 1)];
  const list = (min, max, make) => Array.from({ length: int(min, max) }, (_, index) => make(index));
  return { int, chance, pick, list };
}

function drawInputs({ int, chance, pick, list }, types, stationNames) {
  const inputs = list(1, chance(40) ? 3 : 1, () => {
    const { name, states } = pick(types);
    return { workType: name, state: chance(10) ? pick(states).name : pick(["new", "new", "mid", "mid", "late"]) };
  });
  const [first] = inputs;
  for (const input of inputs.slice(1)) {
    if (chance(50))
      input.guards = [{ type: pick(["SAME_NAME", "SAME_NAME", "SAME_TRACE_ID"]), matchInput: first.workType }];
  }
  if (inputs.length === 1 && chance(20)) {
    const type = pick(["ALL_CHILDREN_COMPLETE", "ANY_CHILD_FAILED"]);
    const child = pick(types);
    const guard = { type, parentInput: first.workType, ...(chance(40) && { spawnedBy: pick(stationNames) }) };
    const state =
      type === "ANY_CHILD_FAILED" && child.states.some(({ name }) => name === "failed") ? "failed" : "complete";
    inputs.push({ workType: child.name, state, guards: [guard] });
  }
  const guards = [];
  if (chance(15)) {
    const roundTrip = chance(25) && {
      logicalRoundTrip: { workstations: [pick(stationNames), pick(stationNames)], maxRawVisits: 3 },
    };
    guards.push({ type: "VISIT_COUNT", workstation: pick(stationNames), maxVisits: int(1, 2), ...roundTrip });
  }
  if (chance(12)) guards.push({ type: "MATCHES_FIELDS", matchConfig: { inputKey: pick([".Name", '.Tags["size"]']) } });
  return { inputs, guards };
}

function drawStation(d, name, types, stationNames, pools) {
  const { chance, pick } = d;
  const { inputs, guards } = drawInputs(d, types, stationNames);
  const route = (type) => ({
    workType: type.name,
    state: chance(15) ? pick(type.states).name : pick(["mid", "mid", "late", "complete"]),
  });
  const routes = () => [
    ...inputs
      .filter(({ guards }) => !guards?.[0].parentInput && !chance(10))
      .map(({ workType }) => route(types.find(({ name }) => name === workType))),
    ...(chance(20) ? [route(pick(types))] : []),
  ];
  const station = {
    name,
    inputs,
    guards,
    outputs: routes(),
    resources: pools.filter(() => chance(35)).map(({ name }) => ({ name, capacity: chance(15) ? 2 : 1 })),
  };
  const kind = pick([
    "worker",
    "worker",
    "worker",
    "worker",
    "worker",
    "move",
    "classifier",
    "approval",
    "cron",
    "timer",
  ]);
  if (kind === "move") {
    // Moves only go forward, so that they cannot loop in no time.
    return {
      ...station,
      type: "LOGICAL_MOVE",
      outputs: station.outputs.map((output) => ({ ...output, state: "skipped" })),
      inputs: inputs.map((input) => (input.state === "skipped" ? { ...input, state: "new" } : input)),
    };
  }
  if (kind === "approval") return { ...station, type: "HUMAN_APPROVAL", onRejection: routes() };
  Object.assign(station, {
    worker: pick(["crew", "temp"]),
    ...(chance(30) && { workPropagation: { mode: "PRESERVE_INPUT" } }),
  });
  if (chance(25)) station.limits = pick([{ maxRetries: 2 }, { maxExecutionTime: "30s" }, { maxGeneratedWorkItems: 2 }]);
  if (chance(30)) station.onFailure = routes();
  if (kind === "classifier") {
    const classificationRoutes = ["yes", "no"].map((label) => ({ label, outputs: [route(pick(types)), ...routes()] }));
    return { ...station, type: "CLASSIFIER_WORKSTATION", outputs: [], classificationRoutes };
  }
  if (kind === "timer" && types.length > 1) {
    const [controller, run] = types;
    const ends = {
      inputs: [{ workType: controller.name, state: "late" }],
      outputs: [{ workType: run.name, state: "new" }],
    };
    return { name, worker: "crew", behavior: "CRON", cron: { every: `\${interval}` }, ...ends };
  }
  if (kind === "cron") {
    const cron = {
      ...pick([{ every: "45s" }, { schedule: "* * * * *" }]),
      triggerAtStart: chance(50),
      ...(chance(50) && { jitter: "20s", expiryWindow: pick(["10s", "2m"]) }),
    };
    return {
      ...station,
      ...(chance(50) && { inputs: [], guards: [] }),
      outputs: [route(pick(types))],
      behavior: "CRON",
      cron,
    };
  }
  for (const key of ["onContinue", "onRejection"]) if (chance(30)) station[key] = routes();
  return {
    ...station,
    behavior: pick(["STANDARD", "REPEATER", "POLLER"]),
    ...(chance(10) && { outcomeFormat: "decision-envelope" }),
  };
}

function drawOutcome({ int, chance, pick }, station, types) {
  const template = () => ({
    works: [
      { name: pick(["{lead}", "part-{n}"]), workTypeName: pick(types).name, state: pick(["new", "late", "complete"]) },
      { name: "bit-{n}", workTypeName: pick(types).name, state: "late", count: { min: 0, max: 2 } },
    ],
  });
  const duration = pick([
    "10s",
    "10s",
    "20s",
    "40s",
    { uniform: { min: "5s", max: "50s" } },
    { exponential: { mean: "30s" } },
    { lognormal: { median: "20s", p95: "1m" } },
    { samples: [0, "15s", "30s"] },
  ]);
  const result = pick([
    "accepted",
    "accepted",
    "accepted",
    "accepted",
    "continued",
    "rejected",
    "failed",
    ...(station.type === "HUMAN_APPROVAL" ? ["pending"] : []),
  ]);
  return {
    result,
    duration,
    ...(result === "failed" && chance(60) && { failure: pick(["retryable", "throttle", "terminal"]) }),
    ...(station.classificationRoutes && { label: pick(["yes", "no", "maybe"]) }),
    ...(chance(20) && { output: `note ${int(1, 2)}`, cost: 0.25 }),
    ...(chance(10) && { spawn: template() }),
    ...(chance(4) && { submit: template() }),
  };
}

function drawBatch({ int, chance, pick, list }, types, requestId) {
  const works = list(1, NAMES.length, (index) => {
    const type = pick(types);
    const state = chance(15) ? pick(type.states).name : pick(["new", "new", "mid"]);
    return {
      name: NAMES[index],
      workTypeName: type.name,
      state,
      ...(chance(60) && { tags: { size: pick(["s", "l"]), by: "us" } }),
    };
  });
  const relations = works.slice(1).flatMap(({ name }, index) => {
    const ends = () => ({ sourceWorkName: name, targetWorkName: NAMES[int(0, index)] });
    return [
      ...(chance(25) ? [{ type: "DEPENDS_ON", ...ends(), requiredState: pick(["complete", "complete", "mid"]) }] : []),
      ...(chance(25) ? [{ type: "PARENT_CHILD", ...ends() }] : []),
    ];
  });
  return { type: "FACTORY_REQUEST_BATCH", requestId, works, relations };
}

function runFromSeed(seed) {
  const d = dice(seed);
  const { int, chance, pick, list } = d;
  const types = list(1, chance(30) ? 3 : 2, (index) => {
    const states = Object.entries(STATES).map(([name, type]) => ({ name, type }));
    return {
      name: ["job", "part", "__proto__"][index],
      states: chance(12) ? states.filter(({ type }) => type !== "FAILED") : states,
    };
  });
  const resources = list(0, 2, (index) => ({ name: `pool${index}`, capacity: int(1, 3) }));
  const stationNames = list(3, 6, (index) => ["saw", "bend", "weld", "coat", "toString", "dry"][index]);
  const workstations = stationNames.map((name) => drawStation(d, name, types, stationNames, resources));
  const factory = {
    name: "random",
    workTypes: types,
    resources,
    workers: [
      { name: "crew", modelProvider: "CLAUDE" },
      { name: "temp", resources: resources.slice(0, 1).map(({ name }) => ({ name, capacity: 1 })) },
    ],
    guards: chance(40) ? [{ type: "INFERENCE_THROTTLE_GUARD", modelProvider: "CLAUDE", refreshWindow: "25s" }] : [],
    workstations,
  };
  const rules = workstations.flatMap((station) =>
    [...(chance(30) ? [{ name: pick(NAMES) }] : []), ...(chance(12) ? [] : [undefined])].map((input) => {
      const outcomes = list(1, 3, () => drawOutcome(d, station, types));
      const selector = { workstation: station.name, ...(input && { input }) };
      if (chance(35)) return { selector, choices: outcomes.map((outcome) => ({ ...outcome, weight: int(1, 3) })) };
      return {
        selector,
        outcomes,
        exhaustion: chance(30) ? "fail" : "repeat-last",
        cursor: { scope: pick(["lineage", "lineage", "parent", "rule"]) },
      };
    }),
  );
  const scenario = {
    schemaVersion: "factory-emulator-scenario/v2",
    seed: `${int(0, 999)}`,
    until: "3m",
    args: { interval: "40s", maxConsecutiveFailures: int(0, 2) },
    workerResources: chance(30),
    rules,
    ...(chance(50) && { unmatched: { behavior: "error" } }),
    initialSubmissions: list(2, 4, (index) => drawBatch(d, types, `first-${index}`)),
    arrivals: [
      ...list(0, 1, () => ({ at: `${int(0, 9)}0s`, submit: drawBatch(d, types, "later") })),
      ...list(0, 1, () => ({
        every: { exponential: { mean: "40s" } },
        count: 3,
        work: { workType: pick(types).name },
      })),
    ],
  };
  const moves = list(0, 2, () => ({
    type: "move",
    workId: `batch-first-0-${pick(NAMES)}`,
    state: pick(Object.keys(STATES)),
  }));
  const submits = list(0, 1, () => ({ type: "submit", submission: drawBatch(d, types, "by-hand") }));
  const commands = [...moves, ...submits]
    .map((command) => ({ ...command, atMs: int(0, 12) * 10_000 }))
    .sort((a, b) => a.atMs - b.atMs);
  return { factory, scenario, commands };
}

/** Now and then a draw is a loop that multiplies its Work, which no quick test could follow. */
function stepsIfSmall({ factory, scenario, commands }) {
  try {
    return stepsOf({ factory, scenario, commands$: from(commands), limits: { maxEvents: 600 } });
  } catch (error) {
    if (error.code === "execution_paused") return undefined;
    throw error;
  }
}

const KEPT_SEEDS = 1_000;
const stepsBySeed = new Map();
const stepsByRun = new WeakMap();

/** Properties draw the same seeds, so each is run once. The inputs are made anew, since a test may edit them. */
function drawRun(seed) {
  const run = runFromSeed(seed);
  const steps = stepsBySeed.has(seed) ? stepsBySeed.get(seed) : Object.freeze(stepsIfSmall(run));
  if (stepsBySeed.size < KEPT_SEEDS) stepsBySeed.set(seed, steps);
  if (steps) stepsByRun.set(run, steps);
  return run;
}

/** The Steps of a `randomRun` as it was drawn, at no cost. Other tests may have read their snapshots already. */
export const stepsOfDrawn = (run) => stepsByRun.get(run);

/** `{factory, scenario, commands}`. The run ends after 3 virtual minutes at the latest. */
export const randomRun = fc.noBias(fc.noShrink(fc.integer())).map(drawRun).filter(stepsOfDrawn);

/** Set RUNS to search for longer. A failure prints the seed and path that replay it. */
export const seeded = (numRuns) => ({ seed: 20_261_225, numRuns: Number(process.env.RUNS ?? numRuns) });
