import { hashText, mix } from "../../src/common";
import { hostedOrder } from "./hosted-order";
import type { Policy, WaitingWork } from "./policy";

/** The hosted order, with its ties shuffled. Hosted breaks them by ids that nobody can predict. */
export function shuffledTies(seed: string | number): Policy {
  const hash = hashText(`${seed}`);
  return Object.assign((work: WaitingWork, workstation: string) => hostedOrder(work, workstation), {
    id: `shuffled-ties:${seed}`,
    priority: hostedOrder.priority,
    tieBreak: ({ origin, state }: WaitingWork) => mix(mix(hash, origin), hashText(state)),
  });
}
