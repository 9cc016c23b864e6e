import { MetricsFold } from "../../../operators";
import type { Change } from "../../events";
import type { Batch, RestingBoard, RunState } from "../../kernel";
import { intakesOf } from "../../kernel";
import type { Model } from "../../model";
import { type SentWork, SentWorkTally } from "./sent-work";
import { type Ending, type Figures, figuresOf } from "./summary";

/** What an analysis of many runs needs of one. */
export interface RunFigures extends Figures {
  readonly sent: SentWork;
  /** By work type: how many Work its lead time is of. */
  readonly timedCounts: readonly number[];
  /** By workstation: how long the Work that it took had waited in all. */
  readonly servedMs: readonly number[];
  /** By workstation: how long the Work that still waits for it has waited in all. */
  readonly unservedMs: readonly number[];
}

/** Work that several workstations could take is shared among them. Only a run that was cut has any worth counting. */
function unservedMsOf({ net, script }: Model, { works, dispatches, counters }: RunState): number[] {
  const totalsMs = net.stations.map(() => 0);
  const held = new Set(dispatches.flatMap(({ inputs }) => inputs.map(({ work }) => work.slot)));
  const intakes = net.places.map(({ id, index, isFinished }) =>
    isFinished || script.parked.has(id) ? [] : intakesOf(net, index),
  );
  for (const { place, work, queuedMs } of works) {
    const takers = intakes[place] ?? [];
    if (takers.length === 0 || held.has(work.slot)) continue;
    const shareMs = (counters.nowMs - queuedMs) / takers.length;
    for (const { station } of takers) totalsMs[station.index] = (totalsMs[station.index] ?? 0) + shareMs;
  }
  return totalsMs;
}

/** Folds a run's batches into its figures. */
export class RunFold {
  readonly metrics: MetricsFold;
  readonly #sent: SentWorkTally;

  constructor(
    private readonly model: Model,
    warmUpMs = 0,
  ) {
    const scope = { warmUpMs, parked: model.script.parked };
    this.metrics = new MetricsFold(model.net, scope);
    this.#sent = new SentWorkTally(model.net, scope);
  }

  add({ changes, commit, eventCount }: Pick<Batch, "changes" | "commit" | "eventCount">): void {
    this.addChanges(changes, commit.counters.nowMs, eventCount);
  }

  addChanges(changes: readonly Change[], nowMs: number, eventCount: number): void {
    this.metrics.add(changes, nowMs, eventCount);
    this.#sent.add(changes, nowMs);
  }

  figures(status: Ending, board: RestingBoard): RunFigures {
    const state = board.state();
    const resting = { state: () => state, blockages: () => board.blockages() };
    return {
      ...figuresOf(this.model, status, resting, this.metrics.read()),
      sent: this.#sent.read(state),
      timedCounts: this.metrics.timedCounts(),
      servedMs: this.metrics.servedMs(),
      unservedMs: status === "finished" ? [] : unservedMsOf(this.model, state),
    };
  }
}
