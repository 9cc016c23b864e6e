import { type Observable, Subject } from "rxjs";
import { copyJson, isObject, known } from "../../common";
import type { FactoryEvent } from "../../events";
import {
  type Batch,
  type Checkpoint,
  type Decision,
  type MoveRequest,
  type Order,
  type Replacement,
  type Request,
  readRequest,
  writeCheckpoint,
} from "../../kernel";
import {
  asBatchOrList,
  FactoryEmulatorDurationError,
  type FactoryEmulatorScenarioIssue,
  isOnCalendar,
  type Submission,
  type Typed,
  timeText,
} from "../../model";
import { FactoryEmulatorCommandError, FactoryEmulatorLifecycleError, FactoryEmulatorSubmissionError } from "./errors";
import { Link } from "./link";
import { type FactoryEmulatorSessionOptions, readSettings, type Settings } from "./options";
import {
  type FactoryEmulatorSessionState,
  type Moment,
  preStartState,
  type StartedState,
  stateAt,
  withLazy,
} from "./state";
import { countUnfinished, type FactoryEmulatorCommand, type FactoryEmulatorSessionStatus, statusAt } from "./status";
import { Transactions } from "./transactions";
import type {
  BatchReceipt,
  FactoryEmulatorAdvanceReceipt,
  FactoryEmulatorCloseReceipt,
  FactoryEmulatorResetReceipt,
  FactoryEmulatorSession,
  FactoryEmulatorStartReceipt,
  FactoryEmulatorSubmitReceipt,
} from "./types";

type Events = readonly FactoryEvent[];

const OPENING_EVENTS = 3;

function workCount(submission: unknown): number {
  const batch = asBatchOrList(submission);
  const works = isObject(batch) ? batch.works : batch;
  return Array.isArray(works) ? works.length : 0;
}

/** Its methods are arrow functions, so that they can be passed on their own. */
class Session implements FactoryEmulatorSession {
  readonly #settings: Settings;
  readonly #transactions: Transactions;
  readonly #batches = new Subject<Events>();
  #link: Link;
  #commands = 0;
  readonly batches$: Observable<Events> = this.#batches.asObservable();

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#transactions = new Transactions(settings.sink);
    this.#link = this.#newLink();
  }

  readonly start = (): Promise<FactoryEmulatorStartReceipt> =>
    this.#transactions.run("start", undefined, () => {
      this.#expect("start", "pre-start");
      // A run opened from a checkpoint has started already.
      const isResumed = this.#link.run.latest.counters.ticks > 0;
      const opening = isResumed ? Promise.resolve({ events: [] }) : this.#send({ type: "start", atMs: 0 });
      return opening.then(({ events }: { events: Events }) => {
        const batches = [events.slice(0, OPENING_EVENTS), events.slice(OPENING_EVENTS)].filter(
          ({ length }) => length > 0,
        );
        return this.#receipt(withLazy({ status: "started" as const }, "batches", () => copyJson(batches)));
      });
    });

  readonly submit = (submission: Submission): Promise<FactoryEmulatorSubmitReceipt> =>
    this.#command("submit", "submitted", { submission }, workCount(submission));

  readonly move = (request: MoveRequest): Promise<BatchReceipt<"moved">> => this.#command("move", "moved", request, 0);

  readonly decide = (decision: Decision): Promise<BatchReceipt<"decided">> =>
    this.#command("decide", "decided", decision, 0);

  readonly replace = (replacement: Replacement): Promise<BatchReceipt<"replaced">> =>
    this.#command("replace", "replaced", replacement, 0);

  readonly advanceBy = (durationMs: number): Promise<FactoryEmulatorAdvanceReceipt> => {
    if (!Number.isSafeInteger(durationMs) || durationMs < 0)
      return Promise.reject(new FactoryEmulatorDurationError(durationMs));
    return this.#transactions.run("advanceBy", durationMs, () => {
      const targetMs = this.#expectStarted("advanceBy").commit.counters.nowMs + durationMs;
      if (!isOnCalendar(this.#settings.model.script, targetMs)) throw new FactoryEmulatorDurationError(targetMs);
      return this.#advance("advanceBy", targetMs);
    });
  };

  readonly advanceToNext = (): Promise<FactoryEmulatorAdvanceReceipt> =>
    this.#transactions.run("advanceToNext", undefined, () => {
      this.#expectStarted("advanceToNext");
      return this.#advance("advanceToNext", Number.MAX_VALUE);
    });

  readonly close = (): Promise<FactoryEmulatorCloseReceipt> =>
    this.#transactions.run("close", undefined, () =>
      this.#send({ type: "close", atMs: this.#expectStarted("close").commit.counters.nowMs }).then(({ events }) => {
        this.#batches.complete();
        return this.#batchReceipt("closed", events);
      }),
    );

  readonly reset = (): FactoryEmulatorResetReceipt => {
    this.#transactions.assertCanReset();
    if (this.#lifecycle() === "closed") throw new FactoryEmulatorLifecycleError("reset", "closed");
    this.#transactions.reset();
    this.#link.unsubscribe();
    this.#link = this.#newLink();
    this.#commands = 0;
    return { status: "reset", state: preStartState() };
  };

  readonly state = (): FactoryEmulatorSessionState => {
    const { moment } = this.#link;
    return moment ? stateAt(this.#settings.model, moment, this.#commands) : preStartState();
  };

  readonly status = (): FactoryEmulatorSessionStatus =>
    statusAt(this.#settings, this.#link.moment, this.#transactions.activity);

  readonly checkpoint = (): Checkpoint => {
    const { moment } = this.#link;
    if (!moment) throw new FactoryEmulatorLifecycleError("checkpoint", "pre-start");
    return writeCheckpoint(moment.model, moment.commit);
  };

  #newLink(): Link {
    return new Link(this.#settings, this.#transactions.write, this.#transactions.retry);
  }

  #lifecycle(): FactoryEmulatorSessionState["lifecycle"] {
    const { moment } = this.#link;
    return !moment ? "pre-start" : moment.commit.counters.isClosed ? "closed" : "started";
  }

  #expect(command: FactoryEmulatorCommand, lifecycle: "pre-start" | "started"): void {
    if (this.#lifecycle() !== lifecycle) throw new FactoryEmulatorLifecycleError(command, this.#lifecycle());
  }

  #expectStarted(command: FactoryEmulatorCommand): Moment {
    this.#expect(command, "started");
    return known(this.#link.moment);
  }

  async #send(order: Order): Promise<Batch> {
    const batch = await this.#link.send(order);
    if (batch.events.length > 0) this.#batches.next(batch.events);
    return batch;
  }

  async #command<Status extends string>(
    type: "submit" | "move" | "decide" | "replace",
    status: Status,
    fields: object,
    size: number,
  ): Promise<BatchReceipt<Status>> {
    const request: Request = readRequest({ ...fields, type }, this.#link.model);
    return this.#transactions.run(type, request, () => {
      const atMs = this.#expectStarted(type).commit.counters.nowMs;
      this.#link.run.checkRequestSize(size);
      return this.#send({ type: "command", atMs, request }).then(({ events, result }) => {
        const refused = result?.refused && copyJson(result.refused);
        if (!refused) return this.#batchReceipt(status, events);
        if (type !== "submit") throw new FactoryEmulatorCommandError(refused);
        throw new FactoryEmulatorSubmissionError(refused as FactoryEmulatorScenarioIssue[]);
      });
    });
  }

  async #advance(command: "advanceBy" | "advanceToNext", targetMs: number): Promise<FactoryEmulatorAdvanceReceipt> {
    const { limits, yieldControl } = this.#settings;
    const link = this.#link;
    const { model } = link;
    const { untilMs = Infinity } = model.script;
    const nowMs = (): number => known(link.moment).commit.counters.nowMs;
    const fromMs = nowMs();
    const batches: Events[] = [];
    this.#transactions.endPause();
    while (link.run.nextStepMs <= Math.min(targetMs, untilMs) && nowMs() <= untilMs) {
      const { events } = await this.#send({ type: "step", atMs: link.run.nextStepMs });
      if (events.length === 0) continue;
      batches.push(events);
      if (++this.#transactions.batchesInCall % limits.maxSynchronousBatches === 0) await yieldControl?.();
      if (command === "advanceToNext") break;
    }
    if (command === "advanceBy" && targetMs > nowMs()) await this.#send({ type: "wait", atMs: targetMs });
    const isIdle = batches.length === 0 && (nowMs() === fromMs || !this.#wasAnythingUnfinished(fromMs));
    const receipt = {
      status: isIdle ? ("idle" as const) : ("advanced" as const),
      command,
      fromVirtualTime: timeText(model.script, fromMs),
      virtualTime: timeText(model.script, nowMs()),
      virtualElapsedMs: nowMs(),
    };
    return this.#receipt(
      withLazy(receipt, "batches", () => copyJson(batches) as FactoryEvent[][]),
      !isIdle,
    );
  }

  /** Only the clock has moved since `fromMs`, so the board is as it was then. */
  #wasAnythingUnfinished(fromMs: number): boolean {
    const { model } = this.#link;
    const { untilMs } = model.script;
    const { snapshot } = known(this.#link.moment);
    const hasMoreToCome = untilMs === undefined ? this.#link.run.nextStepMs < Infinity : fromMs < untilMs;
    return hasMoreToCome || snapshot.dispatches().length > 0 || countUnfinished(model, snapshot) > 0;
  }

  #batchReceipt<Status extends string>(status: Status, events: Events): BatchReceipt<Status> {
    return this.#receipt(withLazy({ status }, "batch", () => copyJson(events) as FactoryEvent[]));
  }

  /** Ends a command. The state is this moment's, however late it is read, and costs nothing unread. */
  #receipt<Receipt extends object>(receipt: Receipt, isCounted = true): Receipt & { state: StartedState } {
    if (isCounted) this.#commands += 1;
    const { model } = this.#settings;
    const moment = known(this.#link.moment);
    const commands = this.#commands;
    return withLazy(receipt, "state", () => stateAt(model, moment, commands));
  }
}

/**
 * The upstream emulator's API, on the same kernel as `emulate`. It copies its inputs and writes nothing until `start()`.
 * @throws FactoryEmulatorConfigurationError
 */
export function createFactoryEmulatorSession<Factory extends object, const Given>(
  options: Typed<FactoryEmulatorSessionOptions, Factory, Given> & { scenario: unknown },
): FactoryEmulatorSession {
  return new Session(readSettings(options as FactoryEmulatorSessionOptions));
}
