import { setTimeout } from "node:timers/promises";
import { firstValueFrom, merge, Subject, type Subscription } from "rxjs";
import { quote } from "../../common";
import type { FactoryEvent } from "../../events";
import type { Generation } from "../generation";
import type { Runtime } from "../runtime";
import { type Attempt, hmac, post } from "./post";
import type { Target } from "./target";

const MOST_LOGGED = 200;
const CLOSING_GRACE_MS = 2_000;
/** Events that are given up within this of a notice are summed in the next. */
const NOTICE_INTERVAL_MS = 10_000;

interface Delivery extends Omit<Attempt, "retryAfterMs"> {
  readonly generation: string;
  readonly sequence: number;
  /** `skipped` stands for `count` events that left the history before their turn. */
  readonly outcome: "delivered" | "failed" | "skipped";
  readonly count?: number;
  readonly attempts?: number;
}

function isSuccess({ status = 0 }: Attempt): boolean {
  return status >= 200 && status < 300;
}

function isWorthRetrying({ status }: Attempt): boolean {
  return status === undefined || status >= 500 || status === 408 || status === 429;
}

/** Posts the events one at a time. Like a stream's client it is a position in the history, so the run never waits. */
export class Webhook {
  readonly #log: Delivery[] = [];
  readonly #totals = { delivered: 0, failed: 0, skipped: 0 };
  readonly #posting: Promise<void>;
  readonly #following: Subscription;
  readonly #closing$ = new Subject<void>();
  #generation: Generation;
  #next: number;
  /** Gives up the delivery in hand. */
  #inHand = new AbortController();
  #isFailing = false;
  #isClosing = false;
  #isStopped = false;
  #lost = { count: 0, cause: "" };
  #quiet: NodeJS.Timeout | undefined;

  constructor(
    public target: Target,
    private readonly runtime: Runtime,
    private readonly notify: (line: string) => void,
  ) {
    this.#generation = runtime.generation;
    this.#next = runtime.deliveries.of(target.name);
    this.#following = runtime.news$.subscribe(() => {
      if (runtime.generation === this.#generation) return;
      this.#inHand.abort();
      this.#skipTo(this.#generation.history.released, "the run was reset");
      this.#generation = runtime.generation;
      this.#next = runtime.deliveries.of(target.name);
    });
    this.#posting = this.#postAll();
  }

  report(): object {
    const pending = Math.max(0, this.#generation.history.released - this.#next);
    return { ...this.#totals, pending, deliveries: this.#log };
  }

  /** A receiver that is taking events gets a moment for the last ones, if `isPatient`. */
  async close(isPatient: boolean): Promise<void> {
    this.#isClosing = true;
    const stop = (): void => {
      this.#isStopped = true;
      this.#inHand.abort();
    };
    if (!isPatient || this.#isFailing) stop();
    const grace = globalThis.setTimeout(stop, CLOSING_GRACE_MS);
    this.#closing$.next();
    await this.#posting;
    this.#following.unsubscribe();
    this.#tellOfLost();
    for (const timer of [grace, this.#quiet]) clearTimeout(timer);
    this.runtime.store();
  }

  async #postAll(): Promise<void> {
    while (!this.#isStopped) {
      const { history } = this.#generation;
      const body = this.#next < history.released ? history.text(this.#next) : undefined;
      if (body !== undefined) {
        const event: FactoryEvent = JSON.parse(body);
        if (this.target.takes(event)) await this.#deliver(body, event.id);
        else this.#moveTo(this.#next + 1);
      } else if (this.#next < history.start) this.#skipTo(history.start, "they left the history before their turn");
      else if (this.#isClosing) return;
      else await firstValueFrom(merge(this.runtime.news$, this.#closing$));
    }
  }

  async #deliver(body: string, eventId: string): Promise<void> {
    this.#inHand = new AbortController();
    const { signal } = this.#inHand;
    for (let attempts = 1; !signal.aborted; attempts++) {
      const { target } = this;
      const own = target.name === undefined && {
        "X-Emulator-Signature": `sha256=${hmac(target.secret, body)}`,
        "X-Emulator-Delivery": `${this.#generation.id}/${this.#next}`,
        "X-Emulator-Attempt": `${attempts}`,
      };
      const { retryAfterMs, ...attempt } = await post(target, body, { ...own, "X-Factory-Event-ID": eventId }, signal);
      if (signal.aborted) return;
      const cause = attempt.error ?? `status ${attempt.status}`;
      if (!isSuccess(attempt) && !this.#isFailing) this.#tell(`failed: ${cause}`);
      this.#isFailing = !isSuccess(attempt);
      const backoffMs = isWorthRetrying(attempt) ? target.backoffMs(attempts) : undefined;
      if (backoffMs === undefined) {
        if (this.#isFailing) this.#lose(1, cause);
        this.#settle(this.#next + 1, { outcome: this.#isFailing ? "failed" : "delivered", attempts, ...attempt });
        if (target.name !== undefined || this.#next === this.#generation.history.released) this.runtime.store();
        return;
      }
      const delayMs = retryAfterMs === undefined ? backoffMs : Math.min(retryAfterMs, target.maxBackoffMs);
      await setTimeout(delayMs, undefined, { signal }).catch(() => {});
    }
  }

  #skipTo(next: number, cause: string): void {
    const count = next - this.#next;
    if (count <= 0) return;
    const held = this.#generation.history.slice(this.#next, next);
    const unwanted = held.filter((text) => !this.target.takes(JSON.parse(text))).length;
    if (count > unwanted) this.#lose(count - unwanted, cause);
    this.#settle(next, { outcome: "skipped", count });
  }

  #settle(next: number, result: Omit<Delivery, "generation" | "sequence">): void {
    this.#totals[result.outcome] += next - this.#next;
    this.#log.push({ generation: this.#generation.id, sequence: this.#next, ...result });
    if (this.#log.length > MOST_LOGGED) this.#log.shift();
    this.#moveTo(next);
  }

  #moveTo(next: number): void {
    this.#next = next;
    if (this.#generation === this.runtime.generation) this.runtime.deliveries.set(this.target.name, next);
  }

  #lose(count: number, cause: string): void {
    this.#lost = { count: this.#lost.count + count, cause };
    if (!this.#quiet) this.#tellOfLost();
  }

  #tellOfLost(): void {
    const { count, cause } = this.#lost;
    clearTimeout(this.#quiet);
    this.#quiet = undefined;
    if (count === 0) return;
    this.#tell(`gave up ${count === 1 ? "an event" : `${count} events`}: ${cause}`);
    this.#lost.count = 0;
    this.#quiet = globalThis.setTimeout(() => this.#tellOfLost(), NOTICE_INTERVAL_MS);
  }

  #tell(what: string): void {
    const { name, url } = this.target;
    this.notify(`The webhook ${name === undefined ? "" : `${quote(name)} `}at ${url.host} ${what}.`);
  }
}
