import { EMPTY, map, type Observable, type SchedulerLike, tap } from "rxjs";
import { type Agenda, drive, InstantScheduler, outlastFlush } from "../../schedulers";
import { isObject, Queue } from "../common";
import { type Batch, type Command, isStopped, type Order, RUN_ENDED, type Run, readRequest, refusal } from "../kernel";
import { isOnCalendar } from "../model";

interface Waiting {
  readonly order: Order & { type: "command" };
  readonly arrival: number;
  isLive: boolean;
}

/** Merges a run's own steps with the host's commands. A command applies once its instant is quiet. */
export class StreamAgenda implements Agenda<Order> {
  readonly startMs: number;
  readonly #waiting = new Queue<Waiting>((a, b) => a.order.atMs - b.order.atMs || a.arrival - b.arrival);
  #arrivals = 0;
  #isOpen = true;
  #first: Order | undefined;

  constructor(
    private readonly run: Run,
    private readonly commands$: Observable<Command> = EMPTY,
  ) {
    const { counters } = run.latest;
    this.startMs = counters.nowMs;
    this.#first = counters.ticks > 0 ? undefined : { type: "start", atMs: counters.nowMs };
  }

  /** A run that the host has ended goes no further than the present. */
  get #untilMs(): number {
    const { counters } = this.run.latest;
    return isStopped(counters) ? counters.nowMs : (this.run.model.script.untilMs ?? Infinity);
  }

  /** Whether only the host can make anything more happen. */
  get isIdle(): boolean {
    const { nextStepMs, latest } = this.run;
    return this.#isOpen && this.#waiting.size === 0 && nextStepMs === Infinity && !isStopped(latest.counters);
  }

  watch(positionMs: () => number): Observable<unknown> {
    return this.commands$.pipe(
      map((command) => this.#enqueue(command, positionMs())),
      tap({
        complete: () => {
          this.#isOpen = false;
        },
      }),
    );
  }

  isDone(): boolean {
    return !this.#first && this.run.latest.counters.isClosed;
  }

  nextMs(): number {
    if (this.#first) return this.#first.atMs;
    const pendingMs = Math.min(this.run.nextStepMs, this.#waiting.peek()?.order.atMs ?? Infinity);
    const { nowMs } = this.run.latest.counters;
    const isOver = !this.#isOpen && (pendingMs === Infinity || (this.#waiting.size === 0 && this.run.backlogEnding));
    return isOver ? nowMs : Math.max(nowMs, Math.min(pendingMs, this.#untilMs));
  }

  take(): Order {
    const atMs = this.nextMs();
    const first = this.#first;
    this.#first = undefined;
    if (first) return first;
    if (this.run.nextStepMs === atMs && atMs <= this.#untilMs && !isStopped(this.run.latest.counters))
      return { type: "step", atMs };
    const waiting = this.#waiting.peek();
    if (!waiting) return { type: "close", atMs };
    waiting.isLive = false;
    this.#waiting.noteRemoval();
    const { order } = waiting;
    return order.atMs <= this.#untilMs ? order : { ...order, atMs, request: { type: "refuse", issues: [RUN_ENDED] } };
  }

  /** The scheduler's clock is read here, once: from now on the stamp alone says when the command applies. */
  #enqueue(command: unknown, positionMs: number): void {
    const { model } = this.run;
    const { counters } = this.run.latest;
    const liveMs = Math.min(Math.floor(positionMs), this.#untilMs);
    const { id, atMs = liveMs } = isObject(command) ? command : ({} as Record<string, unknown>);
    const isTime = typeof atMs === "number" && Number.isInteger(atMs) && atMs >= 0 && isOnCalendar(model.script, atMs);
    const order = {
      type: "command",
      id: id as string | undefined,
      atMs: Math.max(counters.nowMs, isTime ? atMs : 0),
      request: isTime ? readRequest(command, model) : refusal("atMs", "Must be whole milliseconds from the start."),
    } as const;
    this.#waiting.push({ order, arrival: this.#arrivals++, isLive: true });
  }
}

/** Takes a run to its end, each order at its time on the scheduler. By default that is as fast as it can go. */
export function batchesOf(
  run: Run,
  scheduler: SchedulerLike = new InstantScheduler(),
  agenda = new StreamAgenda(run),
): Observable<Batch> {
  return drive(agenda, scheduler, outlastFlush(scheduler, run.batchesFor));
}
