import { asyncScheduler, type Subscription } from "rxjs";
import { isObject } from "../../common";
import { type Endpoint, Refusal } from "../../connect";
import type { BlockedWork } from "../../kernel";
import type { RunStatus } from "../../run";

/** What `GET /emulator/status` answers. */
export interface Status {
  readonly generation: string;
  readonly virtualElapsedMs: number;
  readonly nextSequence: number;
  readonly chosenSpeed: number;
  readonly paused: boolean;
  readonly status: RunStatus;
  readonly error?: string;
  /** It may hold only the first of `blockedCount`. */
  readonly blocked: readonly BlockedWork[];
  readonly blockedCount: number;
}

const POLL_MS = 500;
const MOST_AHEAD = 100;

/** What a `serve` says beside its events: its clock, its pace and why Work waits. A hosted runtime says none of it. */
export class ServerStatus {
  /** Undefined until the server has answered. */
  isHosted: boolean | undefined;
  latest: Status | undefined;
  parked: readonly string[] = [];
  /** Those whose events may have yet to come, oldest first. */
  #recent: Status[] = [];
  #asked = 0;
  #answered = 0;
  #poll: Subscription | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly signal: AbortSignal,
    private readonly onChange: () => void,
  ) {
    signal.addEventListener("abort", () => this.#poll?.unsubscribe());
  }

  /** The latest status that tells of no event beyond those in hand. */
  upTo(generation: string | undefined, nextSequence: number): Status | undefined {
    const index = this.#recent.findLastIndex(
      (one) => one.generation === generation && one.nextSequence <= nextSequence,
    );
    if (index > 0) this.#recent.splice(0, index);
    return index < 0 ? undefined : this.#recent[0];
  }

  /** Asks now, and again from time to time. It never rejects: the stream tells of what is wrong. */
  async refresh(): Promise<Status | undefined> {
    if (this.isHosted) return undefined;
    let isWorthAsking = true;
    const status = await this.ask("GET", "status").catch((error: unknown) => {
      const isOtherServer =
        error instanceof SyntaxError || (error instanceof Refusal && [404, 405, 501].includes(error.status));
      if (isOtherServer && !this.latest) this.isHosted = true;
      isWorthAsking = !this.isHosted && !this.endpoint.verdictOn(error);
      this.onChange();
      return undefined;
    });
    this.#poll?.unsubscribe();
    if (isWorthAsking && !this.signal.aborted) this.#poll = asyncScheduler.schedule(() => void this.refresh(), POLL_MS);
    return status;
  }

  /** For any route under `/emulator` that answers with the status. */
  async ask(method: string, route: string, body?: object): Promise<Status> {
    const number = ++this.#asked;
    const answer = await this.endpoint.json<Status>(method, `/emulator/${route}`, body, this.signal);
    if (!isObject(answer) || typeof answer.generation !== "string") throw new Refusal(404, "This is no emulator.");
    if (answer.generation !== this.latest?.generation) await this.#readParked();
    // A slow answer must not undo a later one.
    if (number < this.#answered) return answer;
    this.#answered = number;
    const { blocked } = this.latest ?? {};
    this.latest =
      blocked && JSON.stringify(blocked) === JSON.stringify(answer.blocked) ? { ...answer, blocked } : answer;
    this.isHosted = false;
    if (this.#recent.push(this.latest) > MOST_AHEAD) this.#recent.splice(1, 1);
    this.onChange();
    return answer;
  }

  async #readParked(): Promise<void> {
    const scenario = await this.endpoint.json<{ parked?: string[] }>(
      "GET",
      "/emulator/scenario",
      undefined,
      this.signal,
    );
    this.parked = scenario.parked ?? [];
  }
}
