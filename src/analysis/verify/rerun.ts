import { type Policy, policyWithId, type WaitingWork } from "../../../schedulers";
import { addTo, at, known, Queue } from "../../common";
import { type Change, type DispatchStart, SCHEDULE_TAG, type Usage } from "../../events";
import {
  type Batch,
  FactoryEmulatorExecutionPausedError,
  type Order,
  openRun,
  type Request,
  type Run,
} from "../../kernel";
import type { Model, Verdict } from "../../model";
import { type Allowance, Comparison } from "./comparison";
import type { Happening, History, RecordedDispatch, WorkRequest } from "./history";
import { answerOf, batchOf } from "./inputs";
import { Pairing } from "./pairing";

interface Answer {
  readonly atMs: number;
  readonly dispatch: DispatchStart;
  readonly partner: RecordedDispatch | undefined;
  isLive: boolean;
}

/** The recording bounds the run. A loop of moves still meets its limit. */
const UNBOUNDED = Number.MAX_SAFE_INTEGER;
const LIMITS = { maxEvents: UNBOUNDED, maxCompletedDispatches: UNBOUNDED, maxVirtualElapsedMs: UNBOUNDED };
const GIVEN_UP: Verdict = { result: "failed", failure: { family: "terminal", type: "unknown" } };
const TIMER_WORK = /^(.*)(\/scheduled\/\d+)$/;

function firingKey(tags: Readonly<Record<string, string>> | undefined): string {
  return JSON.stringify([tags?.[SCHEDULE_TAG], tags?.["agent_factory.time.nominal_at"]]);
}

/** The recorded ids of the timers' Work that is not named after a controller, in order, by `firingKey`. */
function renamedFirings({ happenings }: History): Map<string, string[]> {
  const firings = new Map<string, string[]>();
  for (const happening of happenings) {
    for (const { workId, tags } of happening.type === "firing" ? happening.request.payload.works : []) {
      if (!TIMER_WORK.test(workId)) addTo(firings, firingKey(tags), workId);
    }
  }
  return firings;
}

/**
 * A run in which the kernel decides what starts when, and the recording says all else. A dispatch that starts on time
 * ends where the recording has its response, so that latency never adds up. Any other takes as long as it did.
 */
export class Rerun {
  readonly comparison: Comparison;
  /** When Work last came, started or ended. */
  lastActiveMs = 0;
  readonly #run: Run;
  readonly #pairing: Pairing;
  /** Those that wait for their recorded response. */
  readonly #onTime = new Map<RecordedDispatch, DispatchStart>();
  readonly #shifted = new Queue<Answer>(
    (a, b) => a.atMs - b.atMs || known(a.dispatch.number) - known(b.dispatch.number),
  );
  /** Those that the recording lacks, or never answers, with the time until which they are known to run. */
  readonly #unanswered: Answer[] = [];
  readonly #lastUsages = new Map<string, Usage>();
  readonly #answered = new Set<RecordedDispatch>();
  readonly #renamedFirings: Map<string, string[]>;
  /** The one whose outputs are entering their places. */
  #ending: RecordedDispatch | undefined;

  /** With `followsTies`, Work that nothing else tells apart goes in the recorded order. */
  constructor(
    model: Model,
    private readonly history: History,
    private readonly allowance: Allowance,
    followsTies: boolean,
  ) {
    const base = known(policyWithId(`${model.scenario.policy ?? "hosted"}:`));
    const policy: Policy = Object.assign((work: WaitingWork, station: string) => base(work, station), {
      priority: base.priority,
      tieBreak: followsTies ? (work: WaitingWork) => this.#recordedTurn(work) : undefined,
    });
    const host = { usageOf: (dispatch: DispatchStart) => this.#recordedUsage(dispatch) };
    this.#run = openRun(model, { policy, limits: LIMITS, keepsRows: false, host });
    this.#renamedFirings = renamedFirings(history);
    this.#pairing = new Pairing(history.dispatches);
    this.comparison = new Comparison(this.#run, history, this.#pairing, allowance);
  }

  /** Goes through the whole recording, and on until the kernel has caught up. */
  run(onProgress?: (started: number) => void): void {
    const { happenings, dispatches, lengthMs } = this.history;
    const hasSchedules = this.#run.model.script.untilMs !== undefined;
    let starts = 0;
    try {
      this.#take({ type: "start", atMs: 0 });
      for (const happening of happenings) {
        // Hosted's pass comes a moment after its cause, and sees what else has happened by then.
        const passMs = dispatches[starts]?.startMs ?? Infinity;
        const isHeld =
          !hasSchedules && this.#shifted.size === 0 && passMs - this.#run.nextStepMs <= this.allowance.earlyMs;
        if (!isHeld) this.#advance(happening.atMs - 1);
        if (happening.type === "start") {
          starts += 1;
          onProgress?.(starts);
        }
        this.#apply(happening);
      }
      this.#advance(lengthMs);
      this.#catchUp();
    } catch (error) {
      // What it could not reach shows as never started.
      if (!(error instanceof FactoryEmulatorExecutionPausedError)) throw error;
    }
  }

  /** Past the recording's end, a dispatch without an answer gives way to the recorded ones that it holds up. */
  #catchUp(): void {
    const hasSchedules = this.#run.model.script.untilMs !== undefined;
    for (let spare = this.history.dispatches.length; ; ) {
      const isBehind = !this.#pairing.isComplete;
      for (const answer of isBehind ? this.#unanswered.splice(0) : []) {
        const atMs = Math.max(answer.atMs, this.history.lengthMs + 1, this.#run.latest.counters.nowMs);
        if (spare-- > 0) this.#shifted.push({ ...answer, atMs });
      }
      const nextMs = Math.min(
        this.#shifted.peek()?.atMs ?? Infinity,
        isBehind && !hasSchedules ? this.#run.nextStepMs : Infinity,
      );
      if (nextMs === Infinity) return;
      this.#advance(nextMs);
    }
  }

  #apply(happening: Happening): void {
    const { atMs } = happening;
    const { emulatedId } = this.#pairing;
    if (happening.type === "submit" || (happening.type === "firing" && this.#lacksTimer(happening.request))) {
      const submission = batchOf(happening.request, emulatedId);
      const [issue] = this.#command(atMs, { type: "submit", reading: { submission } }).result?.refused ?? [];
      for (const { workId } of issue ? happening.request.payload.works : []) {
        this.comparison.refusals.set(workId, `The Factory refuses the Work's submission. ${issue?.message}`);
      }
    } else if (happening.type === "move") {
      this.#command(atMs, { type: "move", workId: emulatedId(happening.workId), state: happening.state });
    } else if (happening.type === "command") {
      this.#command(atMs, happening.request);
    } else if (happening.type === "end") {
      const dispatch = this.#onTime.get(happening.dispatch);
      this.#answered.add(happening.dispatch);
      if (dispatch) this.#answer(atMs, dispatch, happening.dispatch);
    } else {
      this.#advance(atMs);
      if (happening.type === "start") this.comparison.expect(happening.dispatch);
    }
  }

  /** A timer's interval is an argument, which events do not hold. Without it, its Work is sent in as recorded. */
  #lacksTimer({ payload: { works } }: WorkRequest): boolean {
    const station = this.#run.model.net.stations.find(({ name }) => name === works[0]?.tags?.[SCHEDULE_TAG]);
    return station?.schedule?.kind === "controller" && !station.schedule.interval;
  }

  /** Takes all that is due by then. At one instant, dispatches end first. */
  #advance(untilMs: number): void {
    for (;;) {
      const answer = this.#shifted.peek();
      const atMs = Math.min(answer?.atMs ?? Infinity, this.#run.nextStepMs);
      if (atMs > untilMs || atMs === Infinity) return;
      if (answer?.atMs !== atMs) {
        this.#take({ type: "step", atMs });
        continue;
      }
      answer.isLive = false;
      this.#shifted.noteRemoval();
      this.#answer(atMs, answer.dispatch, answer.partner);
    }
  }

  #answer(atMs: number, { number }: DispatchStart, partner: RecordedDispatch | undefined): void {
    const station = this.#run.model.net.stations.find(({ name }) => name === partner?.workstation);
    const verdict = partner?.end ? answerOf(partner.end, known(station), this.#pairing.emulatedId) : GIVEN_UP;
    this.#ending = partner;
    this.#command(atMs, { type: "answer", dispatch: known(number), verdict });
    this.#ending = undefined;
  }

  #command(atMs: number, request: Request): Batch {
    return this.#take({ type: "command", atMs, request });
  }

  #take(order: Order): Batch {
    const batch = this.#run.take(order);
    const isGivenUp = order.type === "command" && order.request.type === "answer" && !this.#ending;
    if (batch.eventCount > 0 && !isGivenUp) this.lastActiveMs = batch.commit.counters.nowMs;
    for (const change of batch.changes) {
      if (change.type === "started") this.#started(change.dispatch);
      else if (change.type === "ended") this.comparison.ended(change);
      else if (change.type === "requested") this.#requested(change);
    }
    return batch;
  }

  #started(dispatch: DispatchStart): void {
    const { partner, isOnTime } = this.comparison.started(dispatch) ?? {};
    if (at(this.#run.model.net.stations, dispatch.station).kind === "logical") return;
    const tookMs = partner ? (partner.end?.atMs ?? this.history.lengthMs) - partner.startMs : 0;
    const answer = { atMs: dispatch.startedMs + tookMs, dispatch, partner, isLive: true };
    if (!partner?.end) this.#unanswered.push(answer);
    else if (isOnTime && !this.#answered.has(partner)) this.#onTime.set(partner, dispatch);
    else this.#shifted.push(answer);
  }

  /** A timer names its Work after its controller, unless another timer has taken that id. */
  #requested({ tokens }: Change<"requested">): void {
    for (const { work } of tokens) {
      const [, controller, suffix] = (work.timer && TIMER_WORK.exec(work.workId)) || [];
      const recordedId = controller
        ? this.#pairing.recordedId(controller) + suffix
        : work.timer && this.#renamedFirings.get(firingKey(work.tags))?.shift();
      if (recordedId) this.#pairing.equate(work.workId, recordedId);
    }
  }

  /** One that has no response is taken to use what the last before it did. */
  #recordedUsage({ station, inputs }: DispatchStart): Usage {
    const { name, inputs: consumed } = at(this.#run.model.net.stations, station);
    const workIds = inputs.slice(0, consumed.length).map(({ work }) => this.#pairing.recordedId(work.workId));
    const { end } = this.#pairing.peek(name, workIds) ?? {};
    if (end?.usage.cost || end?.usage.tokens) this.#lastUsages.set(name, end.usage);
    return end?.usage ?? this.#lastUsages.get(name) ?? { cost: undefined, tokens: undefined };
  }

  /** Work that a route is just making has no recorded id yet, and is known by its type. */
  #recordedTurn({ workId, workType }: WaitingWork): number {
    const recordedId = this.#pairing.recordedId(workId);
    const { workIds = [], end } = (!this.history.names.has(recordedId) && this.#ending) || {};
    const made = end?.outputs?.find((output) => output.workType === workType && !workIds.includes(output.workId));
    return this.#pairing.nextOf(made?.workId ?? recordedId)?.order ?? this.history.dispatches.length;
  }
}
