/** How fast the clock goes. It is stored with the run. */
export interface Pace {
  /** Virtual milliseconds for each real one, above 0. A pause keeps it. */
  readonly speed: number;
  /** What stopped the clock, if it stands. */
  readonly pausedBy?: "option" | "request" | undefined;
  /** The `speed` that the server was started with. */
  readonly option?: number | undefined;
}

/** What clients chose outlasts a restart, unless the operator gives another speed than before. A pause by request always does. */
export function startingPace(option: number | undefined, stored: Pace | undefined): Pace {
  if (option === undefined) return stored ?? { speed: 1 };
  const keepsSpeed = stored && (option === 0 || option === stored.option);
  return {
    speed: keepsSpeed ? stored.speed : option || 1,
    pausedBy: stored?.pausedBy === "request" ? "request" : option === 0 ? "option" : undefined,
    option,
  };
}
