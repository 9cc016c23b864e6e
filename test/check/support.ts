import { expect } from "vitest";
import { check } from "../../src/analysis";
import { checkLoaded } from "../../src/analysis/check/check";
import { summariseRun } from "../../src/analysis/summary/summarise-run";
import { hasProblem } from "../../src/analysis/summary/summary";

export const logical = (inputs, outputs, rest = {}) => ({ type: "LOGICAL_MOVE", inputs, outputs, ...rest });

export const breaker = (from, workstation, maxVisits = 3) =>
  logical([from], [`${from.split(":")[0]}:failed`], { guards: [{ type: "VISIT_COUNT", workstation, maxVisits }] });

export const findingsOf = (factory, scenario?) => check({ factory, scenario, runs: 20 }).findings;

export const headingOf = ({ severity, code, at, cause }) => [severity, code, at, cause].filter(Boolean).join(" ");

export const headingsOf = (factory, scenario?) =>
  checkLoaded({ factory, scenario, runs: 5 }, {}, QUICK).findings.map(headingOf);

/** Runs a finding's scenario as `run` does, and looks for the fault by other means than `check` has. */
export async function expectReproduced(factory, { code, at, message, scenario }) {
  const names = new Map();
  const pairs = [];
  const sink = (events) => {
    for (const { type, context, payload } of events) {
      for (const { workId, name } of payload.works ?? payload.outputWork ?? []) names.set(workId, name);
      if (type === "DISPATCH_RESPONSE" && payload.transitionId === at)
        pairs.push(context.workIds.map((id) => names.get(id)));
    }
  };
  const { summary, snapshot, stranded } = await summariseRun({ factory, scenario, sink, limits: { maxEvents: 5_000 } });
  const strandedIn = [...stranded].map((id) => snapshot.work(id)).map(({ workType, state }) => `${workType}:${state}`);
  if (code === "cross-matched-join") return expect(pairs.some(([a, b]) => a !== b)).toBe(true);
  expect(hasProblem(summary)).toBe(true);
  if (code === "unroutable") expect(summary.unroutable.map(({ detail }) => detail).join()).toContain(`${at}: `);
  else if (code === "impossible-claim")
    expect(summary.blocked.map(({ detail }) => detail).join()).toContain(`${at}: needs`);
  else if (code === "unbounded-loop") expect(summary.status).toBe("limit");
  else if (message.includes("can never finish")) expect(["horizon", "limit", "stuck"]).toContain(summary.status);
  else expect(strandedIn).toContain(at);
}

/** Once a Factory is refuted, most of the usual effort goes into looking for other faults. */
export const QUICK = { effortShare: 0.15 };
