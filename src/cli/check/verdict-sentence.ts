import type { Proof } from "../../analysis";
import { counted } from "../terminal/format";

export const UNFINISHED = " The search is unfinished, so there may be other faults.";

/** The verdict where there is room for one line. */
export function verdictSentence({ verdict, works, states, reason = "" }: Proof): string {
  const searched = `${counted(states, "state")} searched, with ${works} Work on each way in`;
  if (verdict === "proved") return `Proved: no Work can be stranded or left unroutable (${searched}).`;
  if (verdict === "refuted") return `Refuted: Work can be stranded or left unroutable.${reason && UNFINISHED}`;
  return `Open: neither proved nor refuted (${searched}). ${reason}`.trimEnd();
}
