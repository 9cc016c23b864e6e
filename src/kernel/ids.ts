const KINDS = ["work", "trace", "request", "token", "dispatch", "completion", "approval", "event"] as const;

type Kind = (typeof KINDS)[number];

/** A run's ids: its inputs are hashed once, and from there on it only counts. */
export class Ids {
  readonly sessionId: string;
  readonly prefixes: Readonly<Record<Kind, string>>;

  constructor(hash: string) {
    this.sessionId = `emulator-session-${hash}`;
    this.prefixes = Object.fromEntries(KINDS.map((kind) => [kind, `${kind}-${hash.slice(0, 8)}-`])) as Record<
      Kind,
      string
    >;
  }

  of(kind: Kind, number: number): string {
    return this.prefixes[kind] + number;
  }

  /** The number in an id of this run's making; undefined for any other text. */
  numberIn(kind: Kind, id: string): number | undefined {
    const digits = id.startsWith(this.prefixes[kind]) ? id.slice(this.prefixes[kind].length) : "";
    return /^(0|[1-9]\d{0,8})$/.test(digits) ? Number(digits) : undefined;
  }
}
