import { quote } from "../../src/common";

/** A policy's answer for the Work or the workstation `name`. Anything but a number would silently disorder the queues. */
export function checkedRank(rank: unknown, name: string): number {
  if (typeof rank === "number" && !Number.isNaN(rank)) return rank;
  const given = typeof rank === "string" ? quote(rank) : String(rank);
  throw new TypeError(`The policy must give a number every time, but gave ${given} for ${quote(name)}.`);
}
