// How fast `check` walks states, on a sound fan-in whose parents take turns, so that its Work must be searched together.
import { check } from "factory-emulator/analysis";
import { stream } from "../contenders/ours.mjs";
import { IS_BRIEF, median, printTable, race, ratioText, startStopwatch } from "../measure.mjs";
import { pipeline } from "../workloads.mjs";

const ROUNDS = IS_BRIEF ? 1 : 3;
const TYPES = { new: "INITIAL", waiting: "PROCESSING", done: "TERMINAL", failed: "FAILED" };

const place = (workType, state) => ({ workType, state });
const children = (state, type) => ({ ...place("part", state), guards: [{ type, parentInput: "job" }] });
const close = (name, watched, state) => ({
  name,
  type: "LOGICAL_MOVE",
  inputs: [place("job", "waiting"), watched],
  outputs: [place("job", state)],
});

const factory = {
  name: "fan-in",
  workTypes: ["job", "part"].map((name) => ({
    name,
    states: Object.entries(TYPES).map(([name, type]) => ({ name, type })),
  })),
  workers: [{ name: "crew" }],
  workstations: [
    {
      name: "split",
      worker: "crew",
      inputs: [place("job", "new")],
      outputs: [place("job", "waiting"), place("part", "new")],
    },
    { name: "make", worker: "crew", inputs: [place("part", "new")], outputs: [place("part", "done")] },
    close("close", children("done", "ALL_CHILDREN_COMPLETE"), "done"),
    close("abandon", children("failed", "ANY_CHILD_FAILED"), "failed"),
  ],
};

export default async function checkSection() {
  const { run } = await race({ run: stream(pipeline(10_000), 1) }, ROUNDS);
  const rows = (IS_BRIEF ? [2] : [2, 3, 4]).map((works) => {
    const { proof } = check({ factory, works });
    const ms = median(
      Array.from({ length: ROUNDS }, () => {
        const elapsedMs = startStopwatch();
        check({ factory, works });
        return elapsedMs();
      }),
    );
    const inEvents = (1_000 * ms) / proof.states / run.microsecondsPerEvent;
    return [
      works,
      proof.verdict,
      proof.states,
      `${ms.toFixed(0)} ms`,
      Math.round((1_000 * proof.states) / ms),
      ratioText(inEvents),
    ];
  });
  printTable(
    "The check's search",
    ["Works", "Verdict", "States", "CPU time", "States a second", "A state against an event"],
    rows,
  );
}
