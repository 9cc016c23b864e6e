import { at, mix } from "../../../common";
import { type Model, pickOutcome, type ScenarioChoice } from "../../../model";
import type { Dispatch } from "../../ledger/rows";
import { durationOf, timingOf } from "../../rules/start";

const MOST_DRAWS = 1_000;

/**
 * Draws a dispatch's outcome and duration afresh, given that it has run until `nowMs`: a draw that would have ended
 * earlier is thrown away. One that has outlasted them all ends at once.
 */
export function stillRunning({ net, script }: Model, dispatch: Dispatch, nowMs: number, seed: number): Dispatch {
  const rule = at(script.rules, dispatch.rule);
  const { visit = 0 }: ScenarioChoice = at(rule.outcomes, dispatch.outcome).authored;
  const { deadlineMs } = at(net.stations, dispatch.station);
  for (let draws = 1; ; draws++) {
    const drawSeed = mix(mix(dispatch.drawSeed, seed), draws);
    const outcome = rule.thresholds ? pickOutcome(rule, visit - 1, drawSeed) : dispatch.outcome;
    const timing = timingOf(dispatch.startedMs, durationOf(rule, outcome, drawSeed), deadlineMs);
    const drawn = { ...dispatch, outcome, drawSeed, ...timing };
    if ((timing.dueMs ?? Infinity) >= nowMs) return drawn;
    if (draws === MOST_DRAWS || !rule.isDrawn) return { ...drawn, dueMs: nowMs };
  }
}
