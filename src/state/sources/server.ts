import { filter, firstValueFrom, Subject, startWith } from "rxjs";
import { countText } from "../../common";
import { Endpoint } from "../../connect";
import type { BlockedWork, Command, CommandResult, RunningDispatch, Snapshot } from "../../kernel";
import type { Step } from "../../run";
import { snapshotOf, stepOf } from "../history/event-step";
import type { Tape } from "../history/tape";
import type { ServerInputs } from "../types";
import { asCommandError, sendTo } from "./server-commands";
import { ServerFeed } from "./server-feed";
import { ServerStatus, type Status } from "./server-status";
import { commandError, ENDED, forgetting, isOpen, noCommands, type Settings, type Source } from "./source";

const STARTS_LATE = "The server no longer has the first events of this run, so Work from back then is missing here.";
const UNREACHABLE = "The server cannot be reached. Trying again…";
const NO_INPUTS = { replace: "A server's inputs are those that it was started with." };
const NO_STEP = { step: "A server's present cannot be stepped: play it, or seek back." };
const HOSTED = {
  replaceFactory: "Only an emulator's Factory can be replaced from here.",
  reset: "Only an emulator's server can be reset.",
  decide: "Only an emulator's server takes decisions.",
};
const COMMAND_EVENTS = new Map([
  ["submit", "WORK_REQUEST"],
  ["move", "WORK_STATE_CHANGE"],
  ["decide", "DISPATCH_RESPONSE"],
]);

/** A server's reasons may be a moment older than its events. */
function stillTrue(blocked: readonly BlockedWork[], board: Snapshot): BlockedWork[] {
  return blocked.filter(({ workId, state, reason }) => {
    const work = board.work(workId);
    return (
      reason === "unroutable" || (work?.state === state && (work.dispatchId !== undefined) === (reason === "approval"))
    );
  });
}

/** A `serve`, or a hosted runtime. */
export class Server implements Source {
  readonly kind = "server";
  readonly #endpoint: Endpoint;
  readonly #feed: ServerFeed;
  readonly #status: ServerStatus;
  readonly #stop = new AbortController();
  readonly #changes = new Subject<void>();
  #isStarted = false;
  #ownSpeed: number;
  /** The real time at which hosted's run began, to judge by when its events came. */
  #began: { tape: Tape; atMs: number } | undefined;
  #shown: { tape: Tape; index: number; blocked: Status["blocked"] | undefined; snapshot: Snapshot } | undefined;

  /** @throws TypeError for what is no address, or no token. */
  constructor(
    { url, token }: ServerInputs,
    private readonly settings: Settings,
    onChange: () => void,
  ) {
    const changed = (): void => {
      if (this.#stop.signal.aborted) return;
      // A page of another origin cannot tell a missing status route from a server that is away.
      if (this.#feed.isHosted) this.#status.isHosted ??= true;
      onChange();
      this.#changes.next();
    };
    this.#ownSpeed = settings.speed ?? 1;
    this.#endpoint = new Endpoint(url, token);
    this.#feed = new ServerFeed(this.#endpoint, settings.keepEvents, changed);
    this.#status = new ServerStatus(this.#endpoint, this.#stop.signal, changed);
  }

  get tape(): ServerFeed["run"]["tape"] {
    return this.#feed.run.tape;
  }

  get generation(): number {
    return this.#feed.resets;
  }

  get endMs(): number {
    const { tape } = this;
    if (!this.#status.isHosted || !this.isPlaying)
      return Math.max(tape.lastMs, Math.floor(this.#told?.virtualElapsedMs ?? 0));
    const nowMs = this.settings.clock.now();
    this.#began = {
      tape,
      atMs: Math.min(this.#began?.tape === tape ? this.#began.atMs : Infinity, nowMs - tape.lastMs),
    };
    return Math.floor(nowMs - this.#began.atMs);
  }

  get phase(): Source["phase"] {
    const { run, failure } = this.#feed;
    if (failure) return "error";
    if (this.#told)
      return this.#told.error === undefined || this.#told.status === "limit" ? this.#told.status : "error";
    if (!run.isCaughtUp || !this.#status.isHosted) return "starting";
    return run.hasEnded ? "finished" : "running";
  }

  get error(): unknown {
    return this.#feed.failure ?? this.#told?.error;
  }

  get isPlaying(): boolean {
    const { isHosted, latest } = this.#status;
    return isOpen(this.phase) && (isHosted ? this.phase === "running" : latest?.paused === false);
  }

  get speed(): number {
    return this.#status.latest?.chosenSpeed ?? this.#ownSpeed;
  }

  get setPlaying(): Source["setPlaying"] {
    return this.#status.isHosted ? undefined : (isPlaying) => this.#order("speed", { paused: !isPlaying });
  }

  get #told(): Status | undefined {
    return this.#status.upTo(this.#feed.run.generation, this.#feed.run.nextSequence);
  }

  describe(isAtEnd: boolean): ReturnType<Source["describe"]> {
    const { connection, failure, run } = this.#feed;
    const { isHosted, parked } = this.#status;
    const why = failure?.message ?? (isOpen(this.phase) ? undefined : ENDED);
    const isOver = why !== undefined;
    const cannot = {
      ...NO_INPUTS,
      ...(isAtEnd && NO_STEP),
      ...(isOver && { ...noCommands(why), ...(isAtEnd && { play: why }) }),
      ...(failure && { reset: why }),
      ...(isHosted && { ...HOSTED, ...(isAtEnd && { setSpeed: "A hosted runtime's present goes at its own pace." }) }),
    };
    const trouble = failure?.message ?? (connection === "unreachable" ? UNREACHABLE : undefined);
    return {
      connection,
      trouble,
      cannot,
      parked,
      notices: [...(run.firstSequence ? [STARTS_LATE] : []), ...forgetting(this.tape)],
    };
  }

  stepAt(index: number): Step | undefined {
    const step = this.tape.step(index);
    const phase = index === this.tape.last && this.phase;
    const isStatus = phase && phase !== "starting" && phase !== "error" && phase !== "disposed";
    return step && stepOf(step, isStatus ? phase : "running", this.snapshotAt(index));
  }

  snapshotAt(index: number): Snapshot {
    const { tape } = this;
    const blocked = index === tape.last ? this.#told?.blocked : undefined;
    if (this.#shown?.tape !== tape || this.#shown.index !== index || this.#shown.blocked !== blocked) {
      this.#shown = {
        tape,
        index,
        blocked,
        snapshot: snapshotOf(tape, index, (board) => stillTrue(blocked ?? [], board)),
      };
    }
    return this.#shown.snapshot;
  }

  caveatAt(index: number): string | undefined {
    const told = this.#told;
    if (this.#status.isHosted) return "A hosted runtime does not say why Work waits.";
    if (!told || index !== this.tape.last) return "The server says why Work waits only for the present.";
    const { blocked, blockedCount } = told;
    return blockedCount > blocked.length
      ? `The server says why for the first ${countText(blocked.length)} Work that wait.`
      : undefined;
  }

  start(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    this.#feed.start();
    void this.#status.refresh();
  }

  setSpeed(speed: number): Promise<void> | undefined {
    this.#ownSpeed = speed;
    if (this.#status.isHosted) return undefined;
    return this.#order("speed", speed > 0 ? { chosenSpeed: speed } : { paused: true });
  }

  /** The server is never moved on for this: others may be watching. */
  reach(atMs: number): Promise<void> | undefined {
    if (this.#feed.run.isCaughtUp && atMs < this.tape.lastMs) return undefined;
    return this.#status.refresh().then((status) => this.#catchUp(status));
  }

  async send(command: Command): Promise<CommandResult> {
    if (command.type === "replace" && command.scenario !== undefined) {
      throw commandError("refused", "A server keeps the scenario that it was started with.");
    }
    // Only the stream finds out where the session's routes are.
    await this.#until(() => this.#feed.connection !== "connecting");
    // A hosted runtime would write it over its own Factory.
    if (command.type === "replace" && (this.#feed.isHosted || this.#feed.connection !== "open")) {
      throw commandError("refused", this.#feed.isHosted ? HOSTED.replaceFactory : "The server is not connected.");
    }
    const since = this.tape.last;
    const isAsked = ({ approvalId }: RunningDispatch): boolean =>
      "approvalId" in command && approvalId === command.approvalId;
    const subject =
      "workId" in command ? command.workId : this.snapshotAt(since).dispatches().find(isAsked)?.workIds[0];
    const workIds = await sendTo(this.#endpoint, command, this.#stop.signal).catch((error: unknown) => {
      throw asCommandError(error, command.type);
    });
    await this.reach(Infinity);
    return {
      atMs: this.#timeOf(COMMAND_EVENTS.get(command.type), subject ?? workIds?.[0], since),
      ...(workIds && { workIds }),
    };
  }

  reset(): Promise<void> {
    return this.#order("reset", {});
  }

  dispose(): void {
    this.#stop.abort();
    this.#feed.stop();
    this.#changes.complete();
  }

  async #order(route: string, body: object): Promise<void> {
    const status = await this.#status.ask("POST", route, body).catch((error: unknown) => {
      if (!this.#stop.signal.aborted) throw asCommandError(error);
    });
    await this.#catchUp(status ?? undefined);
  }

  /** Waits for the events that a status tells of, unless they will not come. */
  #catchUp(status: Status | undefined): Promise<void> {
    return this.#until(() => {
      const { run, connection } = this.#feed;
      if (connection !== "open" && connection !== "connecting") return true;
      if (!status) return run.isCaughtUp;
      const isOvertaken = this.#status.latest?.generation !== status.generation;
      return isOvertaken || (run.generation === status.generation && run.nextSequence >= status.nextSequence);
    });
  }

  #until(isDone: () => boolean): Promise<void> {
    return firstValueFrom(this.#changes.pipe(startWith(undefined), filter(isDone)), { defaultValue: undefined });
  }

  /** When a command applied, by the first event of it. */
  #timeOf(type: string | undefined, workId: string | undefined, since: number): number {
    for (let index = since + 1; index <= this.tape.last; index++) {
      const step = this.tape.step(index);
      const isIts = step?.events.some((event) => event.type === type && event.context.workIds?.includes(workId ?? ""));
      if (step && isIts) return step.virtualElapsedMs;
    }
    return this.endMs;
  }
}
