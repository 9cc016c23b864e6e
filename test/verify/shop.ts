// A Factory with rework and a scarce pool.
const job = (state) => ({ workType: "job", state });
const STATES = { new: "INITIAL", built: "PROCESSING", done: "TERMINAL", failed: "FAILED" };

export function shop(capacity) {
  const station = () => ({ worker: "hand", resources: [{ name: "crew", capacity: 1 }] });
  return {
    name: "shop",
    workTypes: [{ name: "job", states: Object.entries(STATES).map(([name, type]) => ({ name, type })) }],
    resources: [{ name: "crew", capacity }],
    workers: [{ name: "hand" }],
    workstations: [
      { name: "build", ...station(), inputs: [job("new")], outputs: [job("built")] },
      { name: "review", ...station(), inputs: [job("built")], outputs: [job("done")], onRejection: [job("new")] },
    ],
  };
}

export const jobs = (count) => Array.from({ length: count }, (_, n) => ({ name: `job-${n + 1}`, workType: "job" }));

export function shopScenario(seed, count) {
  const duration = { lognormal: { median: "4m", p95: "10m" } };
  return {
    seed,
    initialSubmissions: jobs(count),
    rules: [
      {
        selector: { workstation: "build" },
        outcomes: [{ duration: { lognormal: { median: "10m", p95: "30m" } }, cost: 1 }],
      },
      {
        selector: { workstation: "review" },
        choices: [
          { weight: 7, duration, cost: 0.25 },
          { weight: 3, result: "rejected", duration, cost: 0.25 },
        ],
      },
    ],
  };
}

/** Each start comes later than its cause, and delays all that follows. */
export function withLatency(replay, latencyMs) {
  let [delayMs, previous] = [0, ""];
  for (const { type, context } of replay.events) {
    if (type === "DISPATCH_REQUEST" && previous !== type) delayMs += latencyMs;
    context.eventTime = new Date(Date.parse(context.eventTime) + delayMs).toISOString();
    previous = type;
  }
  return replay;
}
