import { createHmac } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { firstValueFrom } from "rxjs";
import { systemCode } from "../files";
import type { Generation } from "./generation";
import type { WebhookOptions } from "./options";
import type { Runtime } from "./runtime";

const TIMEOUT_MS = 10_000;
const RETRY_DELAYS_MS = [250, 1_000, 4_000, 16_000];
const MOST_LOGGED = 200;
const CLOSING_GRACE_MS = 2_000;

interface Delivery {
  readonly generation: string;
  readonly sequence: number;
  /** `skipped` stands for `count` events that left the history before their turn. */
  readonly outcome: "delivered" | "failed" | "skipped";
  readonly count?: number;
  readonly attempts?: number;
  readonly status?: number;
  readonly error?: string;
}

type Attempt = Pick<Delivery, "status" | "error">;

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
  #generation: Generation;
  #next: number;
  /** Gives up the delivery in hand. */
  #inHand = new AbortController();
  #isFailing = false;
  #isClosing = false;
  #isStopped = false;

  constructor(
    private readonly options: WebhookOptions,
    private readonly runtime: Runtime,
  ) {
    this.#generation = runtime.generation;
    this.#next = runtime.delivered;
    runtime.news$.subscribe(() => {
      if (runtime.generation === this.#generation) return;
      this.#inHand.abort();
      this.#skipTo(this.#generation.history.released);
      this.#generation = runtime.generation;
      this.#next = runtime.delivered;
    });
    this.#posting = this.#postAll();
  }

  report(): object {
    const pending = Math.max(0, this.#generation.history.released - this.#next);
    return { ...this.#totals, pending, deliveries: this.#log };
  }

  /** A receiver that is taking events gets a moment for the last ones. */
  async close(): Promise<void> {
    this.#isClosing = true;
    const stop = (): void => {
      this.#isStopped = true;
      this.#inHand.abort();
    };
    const grace = globalThis.setTimeout(stop, this.#isFailing ? 0 : CLOSING_GRACE_MS);
    this.runtime.news$.next();
    await this.#posting;
    clearTimeout(grace);
    this.runtime.store();
  }

  async #postAll(): Promise<void> {
    while (!this.#isStopped) {
      const { history } = this.#generation;
      const body = this.#next < history.released ? history.text(this.#next) : undefined;
      if (body !== undefined) await this.#deliver(body);
      else if (this.#next < history.start) this.#skipTo(history.start);
      else if (this.#isClosing) return;
      else await firstValueFrom(this.runtime.news$);
    }
  }

  async #deliver(body: string): Promise<void> {
    this.#inHand = new AbortController();
    const { signal } = this.#inHand;
    const { retryDelaysMs = RETRY_DELAYS_MS } = this.options;
    for (let attempts = 1; !signal.aborted; attempts++) {
      const attempt = await this.#post(body, attempts, signal);
      if (signal.aborted) return;
      this.#isFailing = !isSuccess(attempt);
      const delayMs = isWorthRetrying(attempt) ? retryDelaysMs[attempts - 1] : undefined;
      if (delayMs === undefined) {
        this.#settle(this.#next + 1, { outcome: this.#isFailing ? "failed" : "delivered", attempts, ...attempt });
        this.runtime.delivered = this.#next;
        if (this.#next === this.#generation.history.released) this.runtime.store();
        return;
      }
      await setTimeout(delayMs, undefined, { signal }).catch(() => {});
    }
  }

  async #post(body: string, attempt: number, givenUp: AbortSignal): Promise<Attempt> {
    const { url, secret, timeoutMs = TIMEOUT_MS } = this.options;
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timer = globalThis.setTimeout(abort, timeoutMs);
    givenUp.addEventListener("abort", abort);
    try {
      const headers = {
        "Content-Type": "application/json",
        "X-Emulator-Signature": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
        "X-Emulator-Delivery": `${this.#generation.id}/${this.#next}`,
        "X-Emulator-Attempt": `${attempt}`,
      };
      // A redirect would let the receiver choose a target.
      const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: request.signal });
      await response.body?.cancel();
      return { status: response.status };
    } catch (error) {
      return { error: request.signal.aborted ? "timeout" : (systemCode((error as Error).cause) ?? "no answer") };
    } finally {
      clearTimeout(timer);
      givenUp.removeEventListener("abort", abort);
    }
  }

  #skipTo(next: number): void {
    if (next > this.#next) this.#settle(next, { outcome: "skipped", count: next - this.#next });
  }

  #settle(next: number, result: Omit<Delivery, "generation" | "sequence">): void {
    this.#totals[result.outcome] += next - this.#next;
    this.#log.push({ generation: this.#generation.id, sequence: this.#next, ...result });
    if (this.#log.length > MOST_LOGGED) this.#log.shift();
    this.#next = next;
  }
}
