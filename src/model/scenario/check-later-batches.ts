import { isObject } from "../../common";
import type { Places } from "../factory/places";
import { planBatch } from "./batch";
import type { Directory } from "./batch-item";
import { outcomesOf } from "./check-rules";
import { drawProblems, isAlwaysZero } from "./draws";
import { type Report, reportUnder } from "./issues";
import type { AnyScenario, BatchTemplate, Draw } from "./scenario";
import { hostedBatchStructureIssues } from "./structure";
import type { Submission } from "./submission";

/** A board on which every outside target exists and has every state: what is really there shows only in the run. */
function unknownBoard(places: Places): Directory {
  const states = new Map(places.places.map((place) => [place.state, place]));
  const workType = { name: "any", places: states, initial: undefined, failed: undefined };
  let slot = 0;
  return { named: (name) => [{ slot: slot++, name, workType }], withId: () => undefined, isIdTaken: () => false };
}

function checkBatch(submission: Submission, places: Places, report: Report): void {
  planBatch(submission, places, unknownBoard(places), (code, path, message) => {
    if (path.at(-1) !== "targetWorkId") report(code, path, message);
  });
}

/** A template is checked as written, each counted item standing for its copies. */
export function checkTemplate(template: BatchTemplate, places: Places, report: Report): void {
  const works = (template.works ?? []).map(({ count: _, ...item }) => item);
  const batch = { type: "FACTORY_REQUEST_BATCH", ...template, works } as const;
  const issues = hostedBatchStructureIssues(batch);
  for (const { code, path, message } of issues) report(code, path, message);
  if (issues.length > 0) return;
  checkBatch(batch, places, (code, path, message) => {
    const item: unknown = path[0] === "works" ? works[Number(path[1])] : undefined;
    const isNumbered = isObject(item) && String(item[String(path[2])]).includes("{n}");
    if (code !== "duplicate_identity" || !isNumbered) report(code, path, message);
  });
}

/** What would end arrivals that have no count, if nothing does. */
function mendForEndless(every: Draw, { until }: AnyScenario): string | undefined {
  if (until === undefined) return "give the scenario an until";
  return drawProblems(every).length === 0 && isAlwaysZero(every) ? "a gap above 0" : undefined;
}

/** Checks all that can be known beforehand of arrivals and of outcomes' `submit`. A `spawn` is checked only when emitted. */
export function checkLaterBatches(scenario: AnyScenario, places: Places, report: Report): void {
  for (const [index, arrival] of (scenario.arrivals ?? []).entries()) {
    const reportHere = reportUnder(["arrivals", index], report);
    const draws = "at" in arrival ? { at: arrival.at } : { every: arrival.every, from: arrival.from ?? 0 };
    for (const [key, draw] of Object.entries(draws)) {
      for (const [path, message] of drawProblems(draw)) reportHere("invalid_value", [key, ...path], message);
    }
    if ("at" in arrival) checkBatch(arrival.submit, places, reportUnder(["submit"], reportHere));
    else {
      checkBatch({ name: arrival.work.workType, ...arrival.work }, places, reportUnder(["work"], reportHere));
      const mend = arrival.count === undefined ? mendForEndless(arrival.every, scenario) : undefined;
      if (mend)
        reportHere("missing_required_field", ["count"], `These arrivals would never end. Give a count, or ${mend}.`);
    }
  }
  for (const [path, { submit }] of outcomesOf(scenario)) {
    if (submit) checkTemplate(submit, places, reportUnder([...path, "submit"], report));
  }
}
