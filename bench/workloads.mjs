// Each workload gives a Factory and a scenario for a size, and how many dispatches a run of them must start.
const SCHEMA_VERSION = "factory-emulator-scenario/v2";
const MOST_IN_A_BATCH = 250_000;
const STATES = { new: "INITIAL", cut: "PROCESSING", sewn: "PROCESSING", complete: "TERMINAL", failed: "FAILED" };

export const PIPELINE = {
  poolSize: 8,
  stages: [
    { name: "cut", from: "new", to: "cut", durationMs: 100 },
    { name: "sew", from: "cut", to: "sewn", durationMs: 250, isPooled: true },
    { name: "press", from: "sewn", to: "complete", durationMs: 400 },
  ],
};

const place = (workType, state, guard) => ({ workType, state, ...(guard && { guards: [guard] }) });
const station = (name, inputs, outputs, rest) => ({ name, worker: "crew", inputs, outputs, ...rest });
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const rule = (workstation, durationMs) => ({ selector: { workstation }, outcomes: [{ durationMs }] });

function workload(types, workstations, scenario, dispatches, resources = []) {
  const states = Object.entries(STATES).map(([name, type]) => ({ name, type }));
  const workTypes = types.map((name) => ({ name, states }));
  return {
    factory: { name: "bench", workTypes, resources, workers: [{ name: "crew" }], workstations },
    scenario: { schemaVersion: SCHEMA_VERSION, ...scenario },
    dispatches,
  };
}

function batchesOf(size, workType, nameOf = (index) => `work-${index}`) {
  return times(Math.ceil(size / MOST_IN_A_BATCH), (batch) => {
    const first = batch * MOST_IN_A_BATCH;
    return {
      works: times(Math.min(MOST_IN_A_BATCH, size - first), (index) => ({ name: nameOf(first + index), workType })),
    };
  });
}

/** `idleStations` more stations each wait on a type of their own, of which there is no Work. */
export function pipeline(size, idleStations = 0) {
  const { stages, poolSize } = PIPELINE;
  const busy = stages.map(({ name, from, to, isPooled }) =>
    station(
      name,
      [place("coat", from)],
      [place("coat", to)],
      isPooled && { resources: [{ name: "machine", capacity: 1 }] },
    ),
  );
  const idleTypes = times(idleStations, (index) => `idle-${index}`);
  const idle = idleTypes.map((type) => station(type, [place(type, "new")], [place(type, "complete")]));
  const scenario = {
    rules: stages.map(({ name, durationMs }) => rule(name, durationMs)),
    initialSubmissions: batchesOf(size, "coat"),
  };
  return workload(["coat", ...idleTypes], [...busy, ...idle], scenario, 3 * size, [
    { name: "machine", capacity: poolSize },
  ]);
}

function pairs(size, guard, partnerName) {
  const fit = station(
    "fit",
    [place("coat", "new"), place("belt", "new", guard)],
    [place("coat", "complete"), place("belt", "complete")],
  );
  const initialSubmissions = [...batchesOf(size, "coat"), ...batchesOf(size, "belt", partnerName)];
  return workload(["coat", "belt"], [fit], { rules: [rule("fit", 100)], initialSubmissions }, size);
}

function linked(size, rules, dispatches) {
  const relations = times(size - 1, (index) => ({
    type: "DEPENDS_ON",
    sourceWorkName: `work-${index + 1}`,
    targetWorkName: `work-${index}`,
  }));
  const sew = station("sew", [place("coat", "new")], [place("coat", "complete")]);
  return workload(
    ["coat"],
    [sew],
    { rules, initialSubmissions: { ...batchesOf(size, "coat")[0], relations } },
    dispatches,
  );
}

const sameName = (matchInput) => ({ type: "SAME_NAME", matchInput });
const sameTrace = (matchInput) => ({ type: "SAME_TRACE_ID", matchInput });

/** One station with these `[type, guard]` inputs, and `size` Work for each. All but the first come in reverse order. */
function joined(size, inputs, traceOf = (index) => `trace-${index}`) {
  const fit = station(
    "fit",
    inputs.map(([type, guard]) => place(type, "new", guard)),
    inputs.map(([type]) => place(type, "complete")),
  );
  const initialSubmissions = inputs.map(([workTypeName], slot) => {
    const works = times(size, (index) => ({ name: `work-${index}`, workTypeName, traceId: traceOf(index) }));
    return { type: "FACTORY_REQUEST_BATCH", works: slot === 0 ? works : works.reverse() };
  });
  const types = [...new Set(inputs.map(([type]) => type))];
  return workload(types, [fit], { rules: [rule("fit", 100)], initialSubmissions }, size);
}

function rulePerWork(size) {
  const sew = station("sew", [place("coat", "new")], [place("coat", "complete")]);
  const rules = times(size, (index) => ({
    selector: { workstation: "sew", input: { name: `work-${index}` } },
    outcomes: [{ durationMs: 100 + index }],
  }));
  return workload(["coat"], [sew], { rules, initialSubmissions: batchesOf(size, "coat") }, size);
}

const THREE_WAY = [["coat"], ["belt", sameName("coat")], ["hood", sameTrace("coat")]];

export const WORKLOADS = {
  pipeline,
  join: (size) => pairs(size, undefined, (index) => `belt-${index}`),
  "same-name": (size) => pairs(size, { type: "SAME_NAME", matchInput: "coat" }, (index) => `work-${size - 1 - index}`),
  "three-way": (size) => joined(size, THREE_WAY),
  "one-trace": (size) => joined(size, THREE_WAY, () => "trace"),
  "free-input": (size) => joined(size, [["coat"], ["belt", sameName("coat")], ["hood"]]),
  "rule-per-work": rulePerWork,
  chain: (size) => linked(size, [rule("sew", 100)], size),
  cascade: (size) => linked(size, [{ outcomes: [{ result: "failed", durationMs: 100 }] }], 1),
};

/** One Work that goes round `size` times, until a loop breaker takes it, which is one dispatch more. */
export function loop(size) {
  const guards = [{ type: "VISIT_COUNT", workstation: "sew", maxVisits: size }];
  const stations = [
    station("sew", [place("coat", "new")], [place("coat", "new")]),
    station("stop", [place("coat", "new")], [place("coat", "complete")], { type: "LOGICAL_MOVE", guards }),
  ];
  const scenario = { rules: [rule("sew", 100)], initialSubmissions: batchesOf(1, "coat") };
  return workload(["coat"], stations, scenario, size + 1);
}

/** One parent that emits `size` children, which pass a pool of 8, and waits for them all. */
export function family(size) {
  const children = place("belt", "complete", { type: "ALL_CHILDREN_COMPLETE", parentInput: "coat" });
  const stations = [
    station("cut", [place("coat", "new")], [place("coat", "cut")]),
    station("sew", [place("belt", "new")], [place("belt", "complete")], {
      resources: [{ name: "machine", capacity: 1 }],
    }),
    station("fit", [place("coat", "cut"), children], [place("coat", "complete")]),
  ];
  const spawn = { works: [{ name: "belt-{n}", workTypeName: "belt", count: size }] };
  const rules = [{ selector: { workstation: "cut" }, outcomes: [{ spawn }] }, rule("sew", 100)];
  return workload(["coat", "belt"], stations, { rules, initialSubmissions: batchesOf(1, "coat") }, size + 2, [
    { name: "machine", capacity: 8 },
  ]);
}
