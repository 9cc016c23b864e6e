import { PIPELINE } from "../workloads.mjs";
import { Events } from "./events.mjs";

/**
 * `pipeline` as a bare loop that checks and keeps nothing. Durations are fixed, so Work stays in order, and each stage
 * needs only two counts: how many it has started and how many it has ended.
 */
export function floor(workload, repeats) {
  const { stages, poolSize } = PIPELINE;
  const run = (take) => {
    const events = new Events(take);
    const works = events.start(workload);
    const started = stages.map(() => 0);
    const ended = stages.map(() => 0);
    const dueMs = new Float64Array(works.length);
    for (let nowMs = 0; nowMs < Infinity; ) {
      events.at(nowMs);
      let nextMs = Infinity;
      for (let stage = 0; stage < stages.length; stage++) {
        const { durationMs, isPooled } = stages[stage];
        while (ended[stage] < started[stage] && dueMs[ended[stage]] === nowMs)
          events.response(works[ended[stage]++], stage);
        const offered = stage === 0 ? works.length : ended[stage - 1];
        const most = isPooled ? Math.min(offered, ended[stage] + poolSize) : offered;
        for (; started[stage] < most; started[stage]++) {
          dueMs[started[stage]] = nowMs + durationMs;
          events.request(works[started[stage]], stage);
        }
        if (ended[stage] < started[stage]) nextMs = Math.min(nextMs, dueMs[ended[stage]]);
      }
      nowMs = nextMs;
    }
    events.end();
  };
  return { run, dispatches: workload.dispatches, repeats };
}
