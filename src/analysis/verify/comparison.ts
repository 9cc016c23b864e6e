import { at, quote, spanText } from "../../common";
import type { Change, DispatchStart, Token } from "../../events";
import type { Run } from "../../kernel";
import type { Station } from "../../model";
import { whyHeldBack, whyNotStarted } from "./causes";
import type { History, Output, RecordedDispatch } from "./history";
import type { Pairing } from "./pairing";

/** One dispatch on which the recording and the emulator disagree. */
export interface DispatchDifference {
  /** When it first shows, from the recording's start. */
  readonly atMs: number;
  readonly workstation: string;
  /** As the recording has them. */
  readonly workIds: readonly string[];
  /** What each side did, in words. */
  readonly recorded: string;
  readonly emulated: string;
  /** The likely one. It is sought only for the first differences, since later ones mostly follow from those. */
  readonly cause?: string;
}

/** By how much the kernel may start a dispatch before the recording does, and after. */
export interface Allowance {
  readonly earlyMs: number;
  readonly lateMs: number;
}

const MOST_CAUSES = 10;
const NEVER = "never started";

const startedAt = (ms: number): string => `started at ${spanText(ms)}`;

function wentTo(outputs: readonly Output[]): string {
  const places = outputs.map(({ workType, state }) => `${workType}:${state}`).sort();
  return places.length > 0 ? `went to ${places.join(", ")}` : "left the board";
}

/** Holds what the kernel does against the recording. A dispatch has one difference at most: its first. */
export class Comparison {
  readonly #differences = new Map<RecordedDispatch | DispatchStart, DispatchDifference>();
  /** Why the kernel had not started a dispatch when the recording did. */
  readonly #delays = new Map<RecordedDispatch, string | undefined>();
  /** By number, which outlives a change of the Factory. */
  readonly #partners = new Map<number | undefined, RecordedDispatch>();
  /** By recorded id: why the Work's submission was refused. */
  readonly refusals = new Map<string, string>();
  #causes = 0;

  constructor(
    private readonly run: Run,
    private readonly history: History,
    private readonly pairing: Pairing,
    private readonly allowance: Allowance,
  ) {}

  /** Gives the recorded dispatch that it stands for, if there is one, and whether it came on time. */
  started(dispatch: DispatchStart): { partner: RecordedDispatch; isOnTime: boolean } | undefined {
    const { history, pairing } = this;
    const { earlyMs, lateMs } = this.allowance;
    const { startedMs: atMs } = dispatch;
    const station = this.#stationOf(dispatch);
    const workIds = dispatch.inputs.slice(0, station.inputs.length).map(({ work }) => pairing.recordedId(work.workId));
    const partner = pairing.take(station.name, workIds);
    const early = (recorded: string): DispatchDifference => ({
      atMs,
      workstation: station.name,
      workIds,
      recorded,
      emulated: startedAt(atMs),
      cause: this.#seek(() => whyHeldBack(station, history, atMs)),
    });
    if (!partner) {
      // A recording that was cut off cannot say what started next.
      const isCovered = history.isWhole ? atMs <= history.lengthMs : atMs + earlyMs < history.lengthMs;
      if (isCovered) this.#differences.set(dispatch, early(NEVER));
      return undefined;
    }
    this.#partners.set(dispatch.number, partner);
    if (atMs < partner.startMs - earlyMs) this.#differences.set(partner, early(startedAt(partner.startMs)));
    else if (atMs > partner.startMs + lateMs) this.#noteLate(partner, startedAt(atMs));
    else this.#checkDeadline(partner, station);
    return { partner, isOnTime: Math.abs(atMs - partner.startMs) <= (atMs < partner.startMs ? earlyMs : lateMs) };
  }

  /** The recording has just started this, and the kernel has done what it would. */
  expect(dispatch: RecordedDispatch): void {
    if (this.pairing.isTaken(dispatch)) return;
    const { workIds } = dispatch;
    const refusal = workIds.map((workId) => this.refusals.get(workId)).find(Boolean);
    const why = (): string | undefined =>
      refusal ?? whyNotStarted(this.run, this.history, dispatch, workIds.map(this.pairing.emulatedId));
    this.#delays.set(dispatch, this.#seek(why));
  }

  ended({ dispatch, verdict, outputs }: Change<"ended">): void {
    const partner = this.#partners.get(dispatch.number);
    this.#partners.delete(dispatch.number);
    if (!partner?.end) return;
    const { atMs, outputs: recorded, verdict: given } = partner.end;
    const emulated = outputs.map((token) => this.#outputOf(token));
    const made = recorded?.filter(({ workId }) => !partner.workIds.includes(workId)) ?? [];
    for (const { workId, workType } of emulated) {
      const position = made.findIndex((output) => output.workType === workType);
      const isNew = !dispatch.inputs.some(({ work }) => work.workId === workId);
      if (isNew && position >= 0) this.pairing.equate(workId, at(made.splice(position, 1), 0).workId);
    }
    if (verdict.result !== given.result) {
      this.#note(partner, atMs, given.result, verdict.result, `The emulator says that ${verdict.error}.`);
    } else if (recorded?.every(({ state }) => state !== undefined) && wentTo(recorded) !== wentTo(emulated)) {
      const cause = `The Factory routes the result ${quote(given.result)} of ${quote(partner.workstation)} otherwise.`;
      this.#note(partner, atMs, wentTo(recorded), wentTo(emulated), cause);
    }
  }

  /** Once the kernel has finished. */
  read(): { matched: number; differences: DispatchDifference[] } {
    const { dispatches } = this.history;
    for (const dispatch of dispatches) if (!this.pairing.isTaken(dispatch)) this.#noteLate(dispatch, NEVER);
    const differences = [...this.#differences.values()].map(({ cause, ...rest }) => ({
      ...rest,
      ...(cause && { cause }),
    }));
    return {
      matched: dispatches.filter((dispatch) => !this.#differences.has(dispatch)).length,
      differences: differences.sort((a, b) => a.atMs - b.atMs || Number(!a.cause) - Number(!b.cause)),
    };
  }

  #checkDeadline(partner: RecordedDispatch, { deadlineMs = Infinity }: Station): void {
    const { startMs, end } = partner;
    const tookMs = (end?.atMs ?? startMs) - startMs;
    if (tookMs <= deadlineMs + this.allowance.earlyMs) return;
    const cause = `The Factory gives ${quote(partner.workstation)} a deadline of ${spanText(deadlineMs)}.`;
    this.#note(partner, startMs + deadlineMs, `ran for ${spanText(tookMs)}`, "timed out", cause);
  }

  #noteLate(dispatch: RecordedDispatch, emulated: string): void {
    this.#note(dispatch, dispatch.startMs, startedAt(dispatch.startMs), emulated, this.#delays.get(dispatch));
  }

  #note(dispatch: RecordedDispatch, atMs: number, recorded: string, emulated: string, cause?: string): void {
    const { workstation, workIds } = dispatch;
    if (!this.#differences.has(dispatch))
      this.#differences.set(dispatch, { atMs, workstation, workIds, recorded, emulated, cause });
  }

  /** Finding a cause takes a walk over the board or the recording. */
  #seek(cause: () => string | undefined): string | undefined {
    return this.#causes++ < MOST_CAUSES ? cause() : undefined;
  }

  #stationOf({ station }: DispatchStart): Station {
    return at(this.run.model.net.stations, station);
  }

  #outputOf({ work: { workId }, place }: Token): Output {
    const { workType, state } = at(this.run.model.net.places, place);
    return { workId, workType: workType.name, state };
  }
}
