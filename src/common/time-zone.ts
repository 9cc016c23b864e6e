import { quote } from "./issue";

export const DAY_MS = 86_400_000;

/** The first wanted wall time from `wallMs` on, or undefined if there is none. */
export type NextWallTime = (wallMs: number) => number | undefined;

/** `Intl` also takes offsets, any letter case and abbreviations of its own, and engines differ in which. */
const IANA_SPELLING = /^(?!SystemV)[A-Z][\w+-]*(\/[A-Z][\w+-]*)*$/;
const ABBREVIATION = /^(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)\w{3}$/;
const OFFSET = /GMT([+-])(\d+):(\d+)(?::(\d+))?/;

/** A stretch of time in which a zone's clocks keep one offset. */
interface Stretch {
  readonly fromMs: number;
  readonly untilMs: number;
  readonly offsetMs: number;
}

function offsetFormat(name: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
}

/**
 * Goes between instants and a zone's *wall times*. A wall time is what the zone's clocks show, as the milliseconds at
 * which UTC shows the same, so `Date`'s UTC getters read it.
 */
export class TimeZone {
  readonly #format: Intl.DateTimeFormat;
  /** `Intl` is slow, and a run asks about times close to each other. */
  #latest: Stretch = { fromMs: 0, untilMs: 0, offsetMs: 0 };

  /** @throws an Error that says why `name` is no IANA name. */
  constructor(name: string) {
    const format = offsetFormat(name);
    const proper = format?.resolvedOptions().timeZone ?? "";
    const isMiscased = proper !== name && proper.toLowerCase() === name.toLowerCase();
    if (!format || isMiscased || !IANA_SPELLING.test(name) || ABBREVIATION.test(name)) {
      throw new Error(`the time zone ${quote(name)} is no IANA name, such as ${isMiscased ? proper : "Europe/Paris"}`);
    }
    this.#format = format;
  }

  wallMs(epochMs: number): number {
    return epochMs + this.#stretchAt(epochMs).offsetMs;
  }

  /**
   * The first instant from `epochMs` on at which the clocks show a wanted time. A time that they skip has no instant,
   * and one that they repeat has two.
   */
  firstInstant(epochMs: number, nextWanted: NextWallTime): number | undefined {
    let fromMs = epochMs;
    for (;;) {
      const wallMs = this.wallMs(fromMs);
      const wantedMs = nextWanted(wallMs);
      if (wantedMs === undefined) return undefined;
      const instantMs = fromMs + wantedMs - wallMs;
      const changeMs = this.#firstChange(fromMs, instantMs);
      if (changeMs === undefined) return instantMs;
      fromMs = changeMs;
    }
  }

  #firstChange(afterMs: number, lastMs: number): number | undefined {
    let stretch = this.#stretchAt(afterMs);
    const { offsetMs } = stretch;
    while (stretch.untilMs <= lastMs) {
      const { untilMs } = stretch;
      stretch = this.#stretchAt(untilMs);
      if (stretch.offsetMs !== offsetMs) return untilMs;
    }
    return undefined;
  }

  /** It looks a day ahead, since no zone has changed its clocks and changed them back within one. */
  #stretchAt(epochMs: number): Stretch {
    if (epochMs >= this.#latest.fromMs && epochMs < this.#latest.untilMs) return this.#latest;
    const offsetMs = this.#offsetMs(epochMs);
    let untilMs = epochMs + DAY_MS;
    let sameMs = this.#offsetMs(untilMs) === offsetMs ? untilMs : epochMs;
    while (untilMs - sameMs > 1) {
      const middleMs = Math.floor((sameMs + untilMs) / 2);
      if (this.#offsetMs(middleMs) === offsetMs) sameMs = middleMs;
      else untilMs = middleMs;
    }
    this.#latest = { fromMs: epochMs, untilMs, offsetMs };
    return this.#latest;
  }

  #offsetMs(epochMs: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(this.#format.format(epochMs)) ?? [];
    return (sign === "-" ? -1_000 : 1_000) * (Number(hours) * 3_600 + Number(minutes) * 60 + Number(seconds));
  }
}
