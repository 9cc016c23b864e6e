import { contentHash, isObject, type JsonObject } from "../common";

const KINDS = ["work", "trace", "request", "token", "dispatch", "completion", "approval", "event"] as const;

type Kind = (typeof KINDS)[number];

const LAST_DIGITS = Array.from({ length: 1_000 }, (_, value) => `${value}`.padStart(3, "0"));

/** The ids of one kind: a prefix and a number. */
class IdSeries {
  #thousands = 0;
  #stem = "";

  constructor(private readonly prefix: string) {}

  /** Neighbours share all but three digits, so that an id costs no conversion and no text of its own. */
  of(number: number): string {
    const thousands = Math.floor(number / 1_000);
    if (thousands === 0) return this.prefix + number;
    if (thousands !== this.#thousands) {
      this.#thousands = thousands;
      this.#stem = [this.prefix, thousands].join("");
    }
    return this.#stem + LAST_DIGITS[number % 1_000];
  }

  numberIn(id: string): number | undefined {
    const digits = id.startsWith(this.prefix) ? id.slice(this.prefix.length) : "";
    return /^(0|[1-9]\d{0,8})$/.test(digits) ? Number(digits) : undefined;
  }
}

/** What the ids in a checkpoint were made from. Undefined for what is no checkpoint. */
export function idHashOf(checkpoint: unknown): string | undefined {
  const {
    idHash,
    factoryHash: factory,
    scenarioHash: scenario,
  } = isObject(checkpoint) ? checkpoint : ({} as JsonObject);
  if (idHash !== undefined) return typeof idHash === "string" && /^[0-9a-f]{16}$/.test(idHash) ? idHash : undefined;
  return typeof factory === "string" && typeof scenario === "string" ? contentHash({ factory, scenario }) : undefined;
}

/** A run's ids: its inputs are hashed once, and from there on it only counts. */
export class Ids {
  readonly sessionId: string;
  readonly series: Readonly<Record<Kind, IdSeries>>;

  constructor(readonly hash: string) {
    this.sessionId = `emulator-session-${hash}`;
    const series = KINDS.map((kind) => [kind, new IdSeries(`${kind}-${hash.slice(0, 8)}-`)]);
    this.series = Object.fromEntries(series);
  }

  of(kind: Kind, number: number): string {
    return this.series[kind].of(number);
  }

  /** The number in an id of this run's making; undefined for any other text. */
  numberIn(kind: Kind, id: string): number | undefined {
    return this.series[kind].numberIn(id);
  }
}
