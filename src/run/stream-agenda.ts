import { map, type Observable, tap } from "rxjs";
import type { Agenda } from "../../schedulers";
import { isObject, Queue } from "../common";
import { type Command, type Kernel, type Order, RUN_ENDED, readRequest, refusal } from "../kernel";
import { isOnCalendar } from "../model";

interface Waiting {
  readonly order: Order & { type: "command" };
  readonly arrival: number;
  isLive: boolean;
}

/** Merges a kernel's own steps with the host's commands. A command applies once its instant is quiet. */
export class StreamAgenda implements Agenda<Order> {
  readonly startMs: number;
  readonly #untilMs: number;
  readonly #waiting = new Queue<Waiting>((a, b) => a.order.atMs - b.order.atMs || a.arrival - b.arrival);
  #arrivals = 0;
  #isOpen = true;
  #first: Order | undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly commands$: Observable<Command>,
  ) {
    const { head, model } = kernel.world;
    this.startMs = head.nowMs;
    this.#untilMs = model.script.untilMs ?? Infinity;
    this.#first = { type: head.ticks > 0 ? "resume" : "start", atMs: head.nowMs };
  }

  /** Whether only the host can make anything more happen. */
  get isIdle(): boolean {
    return this.#isOpen && this.#waiting.size === 0 && this.kernel.nextStepMs === Infinity;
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
    return !this.#first && this.kernel.world.head.isClosed;
  }

  nextMs(): number {
    if (this.#first) return this.#first.atMs;
    const pendingMs = Math.min(this.kernel.nextStepMs, this.#waiting.peek()?.order.atMs ?? Infinity);
    const { nowMs } = this.kernel.world.head;
    return pendingMs === Infinity && !this.#isOpen ? nowMs : Math.max(nowMs, Math.min(pendingMs, this.#untilMs));
  }

  take(): Order {
    const atMs = this.nextMs();
    const first = this.#first;
    this.#first = undefined;
    if (first) return first;
    if (this.kernel.nextStepMs === atMs && atMs <= this.#untilMs) return { type: "step", atMs };
    const waiting = this.#waiting.peek();
    if (!waiting) return { type: "close", atMs };
    waiting.isLive = false;
    this.#waiting.noteRemoval();
    const { order } = waiting;
    return order.atMs <= this.#untilMs ? order : { ...order, atMs, request: { type: "refuse", issues: [RUN_ENDED] } };
  }

  /** The scheduler's clock is read here, once: from now on the stamp alone says when the command applies. */
  #enqueue(command: unknown, positionMs: number): void {
    const { model, head } = this.kernel.world;
    const liveMs = Math.min(Math.floor(positionMs), this.#untilMs);
    const { id, atMs = liveMs } = isObject(command) ? command : ({} as Record<string, unknown>);
    const isTime = typeof atMs === "number" && Number.isInteger(atMs) && atMs >= 0 && isOnCalendar(model.script, atMs);
    const order = {
      type: "command",
      id: id as string | undefined,
      atMs: Math.max(head.nowMs, isTime ? atMs : 0),
      request: isTime ? readRequest(command, model) : refusal("atMs", "Must be whole milliseconds from the start."),
    } as const;
    this.#waiting.push({ order, arrival: this.#arrivals++, isLive: true });
  }
}
