import type { Policy, WaitingWork } from "./policy";

/** The Work that came on the board first goes first, wherever it waits. */
export const oldestFirst: Policy = Object.assign((work: WaitingWork) => work.birthOrder, { id: "oldest-first" });
