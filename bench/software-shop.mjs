// A Factory of the size that people run: fan-out, a join, two loops with breakers, a schedule and two pools.
const place = (id, guards) => {
  const [workType, state] = id.split(":");
  return { workType, state, ...(guards && { guards }) };
};

function workType(name, ...processing) {
  const states = [
    ["new", "INITIAL"],
    ...processing.map((state) => [state, "PROCESSING"]),
    ["done", "TERMINAL"],
    ["failed", "FAILED"],
  ];
  return { name, states: states.map(([name, type]) => ({ name, type })) };
}

function station(name, pool, inputs, outputs, rest) {
  const resources = pool ? [{ name: pool, capacity: 1 }] : [];
  return {
    name,
    worker: "agent",
    resources,
    inputs: inputs.map((id) => place(id)),
    outputs: outputs.map((id) => place(id)),
    ...rest,
  };
}

function move(name, inputs, outputs, guards) {
  return { name, type: "LOGICAL_MOVE", inputs, outputs: outputs.map((id) => place(id)), guards };
}

const breaker = (workstation, maxVisits) =>
  move(
    `give-up-${workstation}`,
    [place("change:open")],
    ["change:failed"],
    [{ type: "VISIT_COUNT", workstation, maxVisits }],
  );
const close = (state) =>
  move(
    `close-${state}`,
    [place("feature:planned"), place(`change:${state}`, [{ type: "SAME_NAME", matchInput: "feature" }])],
    [`feature:${state}`],
  );
const takes = (median, p95, cost, rest) => ({ duration: { lognormal: { median, p95 } }, cost, ...rest });
const rule = (workstation, ...choices) => ({ selector: { workstation }, choices });

export function softwareShop() {
  const reopen = { onRejection: [place("change:open")] };
  const factory = {
    name: "software-shop",
    workTypes: [
      workType("request"),
      workType("feature", "planned"),
      workType("change", "open", "written", "tested", "approved"),
      workType("release-note"),
      workType("chore"),
    ],
    resources: [
      { name: "agents", capacity: 4 },
      { name: "runners", capacity: 2 },
    ],
    workers: [{ name: "agent" }],
    workstations: [
      station("triage", "agents", ["request:new"], ["request:done"]),
      station("plan", "agents", ["feature:new"], ["feature:planned", "change:new"]),
      station("branch", undefined, ["change:new"], ["change:open"]),
      station("write", "agents", ["change:open"], ["change:written"], { onContinue: [place("change:open")] }),
      station("test", "runners", ["change:written"], ["change:tested"], reopen),
      station("review", "agents", ["change:tested"], ["change:approved"], reopen),
      station("merge", "runners", ["change:approved"], ["change:done", "release-note:new"]),
      station("announce", undefined, ["release-note:new"], ["release-note:done"]),
      station("tidy", undefined, [], ["chore:done"], { behavior: "CRON", cron: { schedule: "0 */6 * * *" } }),
      breaker("write", 10),
      breaker("review", 4),
      close("done"),
      close("failed"),
    ],
  };
  const submit = { works: [{ name: "feature-{n}", workTypeName: "feature", count: { min: 2, max: 6 } }] };
  const scenario = {
    until: "7d",
    arrivals: [{ every: { exponential: { mean: "6h" } }, work: { workType: "request" } }],
    rules: [
      rule("triage", takes("4m", "10m", 0.4, { submit })),
      rule("plan", takes("8m", "20m", 0.6)),
      rule(
        "write",
        takes("30m", "90m", 2, { weight: 70 }),
        takes("35m", "90m", 2.5, { weight: 28, result: "continued" }),
        takes("10m", "1h", 1, { weight: 2, result: "failed" }),
      ),
      rule(
        "test",
        takes("9m", "15m", 0.1, { weight: 85 }),
        takes("5m", "15m", 0.1, { weight: 15, result: "rejected" }),
      ),
      rule(
        "review",
        takes("7m", "20m", 0.5, { weight: 75 }),
        takes("9m", "25m", 0.5, { weight: 25, result: "rejected" }),
      ),
    ],
  };
  return { factory, scenario };
}
