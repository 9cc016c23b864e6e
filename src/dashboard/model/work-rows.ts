import type { BlockedWork } from "../..";
import type { ProjectedWork } from "../../entries/operators";
import { placeName } from "./history";
import { type Reasons, reasonText } from "./run";
import type { Moment, Selection } from "./store";

/** In the order in which the list shows them. */
export const PHASES = ["running", "waiting", "failed", "parked", "done", "gone"] as const;
export type Phase = (typeof PHASES)[number];

export interface WorkRow {
  readonly work: ProjectedWork;
  readonly phase: Phase;
  /** While it runs. */
  readonly workstation: string | undefined;
  readonly blocked: BlockedWork | undefined;
}

interface WorkQuery {
  readonly text: string;
  readonly phase: Phase | undefined;
  readonly node: Selection["node"];
}

function phaseOf(work: ProjectedWork, parked: readonly string[]): Phase {
  if (work.dispatchId !== undefined) return "running";
  if (work.stateType === "TERMINAL") return "done";
  if (work.stateType === "FAILED") return "failed";
  return parked.length > 0 && parked.includes(placeName(work)) ? "parked" : "waiting";
}

/** Undefined for Work that does not exist yet. */
export function workRow({ run, frame }: Moment, reasons: Reasons, workId: string): WorkRow | undefined {
  const { history, parked } = run;
  const blocked = reasons.byWorkId.get(workId);
  const work = history.boards[frame]?.work(workId);
  if (work) {
    const workstation = work.dispatchId === undefined ? undefined : history.workstationsByDispatch.get(work.dispatchId);
    // A server's reasons may be a moment older than its events.
    const isCurrent = blocked?.state === work.state && (workstation === undefined || blocked?.reason === "approval");
    return { work, phase: phaseOf(work, parked), workstation, blocked: isCurrent ? blocked : undefined };
  }
  const last = history.works.get(workId)?.changes.findLast((change) => change.frame <= frame)?.before;
  return last && { work: last, phase: "gone", workstation: undefined, blocked };
}

/** A workstation's Work is what runs there, and what lies in the places that it takes from. */
function nodeFilter({ run }: Moment, node: Selection["node"]): (row: WorkRow) => boolean {
  if (!node) return () => true;
  const station = node.kind === "station" ? node.name : undefined;
  const { inputs = [] } = run.history.factory?.workstations?.find(({ name }) => name === station) ?? {};
  const places = station === undefined ? [node.name] : inputs.map(placeName);
  return ({ work, phase, workstation }) =>
    phase === "running" ? workstation === station : phase !== "gone" && places.includes(placeName(work));
}

function hasWords(words: readonly string[], ...fields: (string | undefined)[]): boolean {
  const text = fields.join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}

function matches(row: WorkRow, words: readonly string[]): boolean {
  if (words.length === 0) return true;
  const { work, phase, workstation, blocked } = row;
  const reason = blocked && `${blocked.reason} ${reasonText(blocked)}`;
  // An id is mostly hash, in which a short word would match by chance.
  const isItsId = words.length === 1 && words[0] === work.workId.toLowerCase();
  return isItsId || hasWords(words, work.name, placeName(work), phase, workstation, reason);
}

/** The Work that matches at a moment, and how many more of such a name are yet to come. */
export function findWork(moment: Moment, reasons: Reasons, query: WorkQuery): { rows: WorkRow[]; later: number } {
  const words = query.text.toLowerCase().split(/\s+/).filter(Boolean);
  const byPhase = new Map<Phase, WorkRow[]>(PHASES.map((phase) => [phase, []]));
  const isAtNode = nodeFilter(moment, query.node);
  let later = 0;
  for (const [workId, { work, changes }] of moment.run.history.works) {
    const row = (changes[0]?.frame ?? 0) <= moment.frame ? workRow(moment, reasons, workId) : undefined;
    if (!row) later += Number(words.length === 0 || hasWords(words, work.name));
    else if (isAtNode(row) && matches(row, words)) byPhase.get(row.phase)?.push(row);
  }
  return { rows: query.phase ? (byPhase.get(query.phase) ?? []) : [...byPhase.values()].flat(), later };
}
