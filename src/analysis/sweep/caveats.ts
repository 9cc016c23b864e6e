import { at } from "../../common";
import { argumentsRead, type Model } from "../../model";
import { type Assumption, stationAssumptions } from "../summary/assumptions";
import { listNames } from "../summary/list-names";
import type { Plan } from "./plan";
import { undecided } from "./run-row";
import { isAveraged, type RunSample } from "./run-sample";

/** Something to know before trusting the figures. */
export interface SweepNote {
  readonly code:
    | "no-draws"
    | "runs-alike"
    | "one-run"
    | "stuck"
    | "limit"
    | "horizon"
    | "undecided"
    | "no-end"
    | "warm-up"
    | "stranded-work"
    | "unpriced"
    | "refused"
    | "expect-not-met"
    | "unclaimed-pool"
    | "unread-argument";
  readonly message: string;
}

/** Gathers, over all points, what the figures do not show. */
export class Caveats {
  private readonly counts = {
    all: 0,
    stuck: 0,
    limit: 0,
    cutShort: 0,
    undecided: 0,
    endless: 0,
    brief: 0,
    stranded: 0,
    refused: 0,
    unpriced: 0,
    unmet: 0,
  };
  private readonly workstations: { name: string; dispatches: number }[];
  private readonly workTypes: { name: string; finished: number; unfinished: number }[];

  constructor(
    private readonly model: Model,
    private readonly plan: Plan,
  ) {
    this.workstations = model.net.stations.map(({ name }) => ({ name, dispatches: 0 }));
    this.workTypes = [...model.net.workTypes.keys()].map((name) => ({ name, finished: 0, unfinished: 0 }));
  }

  add(sample: RunSample): void {
    const { counts } = this;
    const { status, work } = sample;
    counts.all++;
    if (status === "stuck" || status === "limit") counts[status]++;
    if (status === "horizon" && (work.unfinished > 0 || !sample.isWhole)) counts.cutShort++;
    const open = undecided(sample, this.plan);
    if (open.deadline || open.budget) counts.undecided++;
    if (status === "horizon" && sample.isWhole) counts.endless++;
    if (this.plan.warmUpMs > 0 && sample.sent.count === 0) counts.brief++;
    if (isAveraged(sample) && work.stranded + sample.unroutable > 0) counts.stranded++;
    if (!sample.isPriced) counts.unpriced++;
    if (sample.hasRefusals) counts.refused++;
    if (sample.missesExpectation) counts.unmet++;
    for (const [index, total] of this.workstations.entries()) {
      total.dispatches += at(sample.workstations, index).dispatches;
    }
    for (const [index, total] of this.workTypes.entries()) {
      total.finished += at(sample.workTypes, index).finished;
      total.unfinished += at(sample.workTypes, index).unfinished;
    }
  }

  /** As for one run that did all that these did. */
  assumptions(): Assumption[] {
    return stationAssumptions(this.model, { workstations: this.workstations, workTypes: this.workTypes });
  }

  /** `varies` is whether any two runs of one point differed. */
  notes(varies: boolean, variedPools: readonly string[] = [], variedArgs: readonly string[] = []): SweepNote[] {
    const { hasDraws, runs, deadlineMs } = this.plan;
    const { all, stuck, limit, cutShort, endless, brief, stranded, refused, unpriced, unmet } = this.counts;
    const claimed = new Set(this.model.net.stations.flatMap(({ claims }) => claims.map(({ pool }) => pool.name)));
    const unclaimed = variedPools.filter((pool) => !claimed.has(pool));
    const unread = variedArgs.filter((name) => !argumentsRead(this.model.net.factory).includes(name));
    const some = (count: number): string => (all === 1 ? "The run" : `${count} of ${all} runs`);
    const leftOut = "Such a run misses every deadline and budget, and leaves the mean times unknown.";
    const candidates: [applies: boolean, code: SweepNote["code"], message: string][] = [
      [
        !hasDraws,
        "no-draws",
        "The scenario has no draws, so all runs of a point are alike and the figures have no spread. Give it `choices`, or a `duration` that is a distribution.",
      ],
      [
        hasDraws && runs > 1 && !varies,
        "runs-alike",
        "All runs of a point were alike, although the scenario has draws: they were never reached, or too rare to show.",
      ],
      [hasDraws && runs === 1, "one-run", "A mean of one run has no interval, and says little. Ask for more runs."],
      [
        stuck > 0,
        "stuck",
        `${some(stuck)} got stuck. ${leftOut} \`check\` finds the cause; if Work is meant to rest somewhere, list that place under \`parked\`.`,
      ],
      [limit > 0, "limit", `${some(limit)} met a limit. ${leftOut} \`run\` names the limit, and how to raise it.`],
      [
        cutShort > 0,
        "horizon",
        `${some(cutShort)} reached the horizon with Work unfinished. That Work counts with its age so far, and would take longer yet.`,
      ],
      [
        this.counts.undecided > 0,
        "undecided",
        `${some(this.counts.undecided)} had yet to pass the deadline or the budget at the horizon. A chance counts such a run as a miss, and the top of its interval as a hit. A later \`until\` decides it.`,
      ],
      [
        endless > 0 && deadlineMs !== undefined,
        "no-end",
        `${some(endless)} went on until the horizon, and so missed the deadline. To time a backlog, give each stream of arrivals a \`count\`, and a Factory with schedules \`endWhen: backlog-done\`.`,
      ],
      [
        brief > 0,
        "warm-up",
        `${some(brief)} had no Work sent in after the warm-up, so the failed share says nothing of them. Shorten it.`,
      ],
      [stranded > 0, "stranded-work", `${some(stranded)} had stranded or unroutable Work at the horizon.`],
      [unpriced > 0, "unpriced", `${some(unpriced)} used tokens that have no price, so no cost is given.`],
      [refused > 0, "refused", `${some(refused)} refused Work that the scenario sent. \`run\` says why.`],
      [unmet > 0, "expect-not-met", `${some(unmet)} did not meet the scenario's \`expect\`.`],
      [
        unclaimed.length > 0,
        "unclaimed-pool",
        `No workstation claims ${listNames(unclaimed, "or")}, so varying it changes nothing.`,
      ],
      [
        unread.length > 0,
        "unread-argument",
        `Nothing that the emulator reads uses ${listNames(unread, "or")}, so varying it changes nothing.`,
      ],
    ];
    return candidates.flatMap(([applies, code, message]) => (applies ? [{ code, message }] : []));
  }
}
