import { at, quote, spanText } from "../../common";
import { type Arrival, checkScenario, type Net, SCENARIO_V2, type ScenarioV2 } from "../../model";
import type { Observation } from "./observe";
import { SubmissionFitter, type TimedBatch } from "./submissions";
import type { FitWarning } from "./warnings";

type Work = Pick<ScenarioV2, "initialSubmissions" | "arrivals">;

export interface WorkFit {
  readonly work: Work;
  readonly submittedWork: number;
  /** Of all the recordings, end to end. */
  readonly lengthMs: number;
  readonly warnings: readonly FitWarning[];
}

function arrivalOf({ atMs, batch }: TimedBatch): Arrival {
  const isOneWork = !("type" in batch) && batch.works.length === 1 && !batch.relations;
  return { at: spanText(atMs), submit: isOneWork ? at(batch.works, 0) : batch };
}

/** `batches` are in order of time. */
function workOf(batches: readonly TimedBatch[]): Work {
  const initialSubmissions = batches.filter(({ atMs }) => atMs === 0).map(({ batch }) => batch);
  const arrivals = batches.slice(initialSubmissions.length).map(arrivalOf);
  return { ...(initialSubmissions.length > 0 && { initialSubmissions }), ...(arrivals.length > 0 && { arrivals }) };
}

/** Without those that the Factory would refuse, as it may the Work of an older version of itself. */
function admissible(all: readonly TimedBatch[], net: Net | undefined, warnings: FitWarning[]): readonly TimedBatch[] {
  for (let batches = all; ; ) {
    const initialCount = batches.filter(({ atMs }) => atMs === 0).length;
    const { issues } = checkScenario({ schemaVersion: SCENARIO_V2, ...workOf(batches) }, net?.factory);
    const refused = new Map(
      issues.map(({ path: [list, index], message }) => [
        Number(index) + (list === "arrivals" ? initialCount : 0),
        message,
      ]),
    );
    if (refused.size === 0) return batches;
    for (const [index, cause] of refused) {
      const { atMs, batch } = at(batches, index);
      const message = `The submission of ${quote(batch.works[0]?.name)} at ${spanText(atMs)} was left out. ${cause}`;
      warnings.push({ code: "left-out-submission", message });
    }
    batches = batches.filter((_, index) => !refused.has(index));
  }
}

/** The submissions at their recorded times, each recording starting where the one before it ended. */
export function fitWork(observations: readonly Observation[], net: Net | undefined): WorkFit {
  const all: TimedBatch[] = [];
  let lengthMs = 0;
  let lostRelations = 0;
  for (const [index, observed] of observations.entries()) {
    const { submissions } = observed;
    if (observed.hasRepeats && submissions.length === 0) continue;
    const fitter = new SubmissionFitter(submissions, index === 0 ? "" : `run-${index + 1}-`, net);
    for (const { atMs, request } of submissions) {
      if (request.payload.works?.length) all.push({ atMs: lengthMs + atMs, batch: fitter.batchOf(request) });
    }
    lostRelations += fitter.lostRelations;
    lengthMs += observed.lengthMs;
  }
  const warnings: FitWarning[] = [];
  const batches = admissible(all, net, warnings);
  if (lostRelations > 0) {
    const message = `Relations to Work that the run itself made were left out of the submissions: ${lostRelations}.`;
    warnings.push({ code: "left-out-relations", message });
  }
  if (batches.length === 0) {
    warnings.push({ code: "no-submissions", message: "No submissions were recorded, so the scenario has no Work." });
  }
  const submittedWork = batches.reduce((count, { batch }) => count + batch.works.length, 0);
  return { work: workOf(batches), submittedWork, lengthMs, warnings };
}
