import type { BlockedWork, BoardWork, FactoryDefinition, Snapshot } from "../..";
import type { History, Reasons, WorkMove } from "../../entries/state";
import { placeName } from "../common/format";
import { groupsOf } from "../common/groups";
import { hasWords, type Selection, wordsOf } from "../common/selection";

/** In the order in which the list shows them. */
export const PHASES = ["stranded", "unroutable", "running", "waiting", "failed", "parked", "done", "gone"] as const;
export type Phase = (typeof PHASES)[number];

/** The run at the player's position. */
export interface Moment {
  readonly snapshot: Snapshot;
  readonly history: History;
  readonly reasons: Reasons;
  readonly factory: FactoryDefinition | undefined;
  readonly parked: readonly string[];
  isStranded(workId: string): boolean;
}

export interface WorkRow {
  readonly work: BoardWork;
  readonly phase: Phase;
  /** While it runs. */
  readonly workstation: string | undefined;
  readonly blocked: BlockedWork | undefined;
}

const REASON_TEXTS = new Map<string, string>(
  Object.entries({
    "no-consumer": "nothing takes it",
    dependency: "waits for a dependency",
    partner: "waits for a partner",
    guard: "held by a guard",
    "no-rule": "no rule covers it",
    "rule-exhausted": "its rule ran out",
    capacity: "waits for a pool",
    quota: "waits for a quota",
    calendar: "waits for working hours",
    approval: "waits for approval",
    unroutable: "had no route",
  } satisfies Record<BlockedWork["reason"], string>),
);

/** A recording from a later release may hold reasons that are new to us. */
export function reasonText({ reason }: BlockedWork): string {
  return REASON_TEXTS.get(reason) ?? reason;
}

export function nameIn({ works }: History, workId: string): string | undefined {
  return works.get(workId)?.[0]?.after?.name;
}

function pastMoves({ history, snapshot }: Moment, workId: string): WorkMove[] {
  return history.works.get(workId)?.filter(({ atMs }) => atMs <= snapshot.virtualElapsedMs) ?? [];
}

/** Those of its dispatches that have failed by now. */
export function errorsOf(moment: Moment, workId: string): string[] {
  return pastMoves(moment, workId).flatMap(({ span, after }) => (after?.dispatchId ? [] : (span?.error ?? [])));
}

function phaseOf(work: BoardWork, { parked, isStranded }: Moment): Phase {
  if (work.dispatchId !== undefined) return "running";
  if (work.stateType === "TERMINAL") return "done";
  if (work.stateType === "FAILED") return "failed";
  if (parked.length > 0 && parked.includes(placeName(work))) return "parked";
  return isStranded(work.workId) ? "stranded" : "waiting";
}

/** Undefined for Work that does not exist yet. */
export function workRow(moment: Moment, workId: string): WorkRow | undefined {
  const { snapshot, history, reasons } = moment;
  const blocked = reasons.byWorkId.get(workId);
  const work = snapshot.work(workId);
  if (work) {
    const workstation = work.dispatchId === undefined ? undefined : history.span(work.dispatchId)?.workstation;
    // A server's reasons may be a moment older than its events.
    const isCurrent = blocked?.state === work.state && (workstation === undefined || blocked?.reason === "approval");
    return { work, phase: phaseOf(work, moment), workstation, blocked: isCurrent ? blocked : undefined };
  }
  const last = pastMoves(moment, workId).at(-1)?.before;
  const isUnroutable = blocked?.reason === "unroutable";
  const phase = isUnroutable ? "unroutable" : "gone";
  return last && { work: last, phase, workstation: undefined, blocked: isUnroutable ? blocked : undefined };
}

/** A workstation's Work is what runs there, and what lies in the places that it takes from. */
function nodeFilter({ factory, snapshot }: Moment, node: Selection["node"]): (row: WorkRow) => boolean {
  if (!node) return () => true;
  const station = node.kind === "station" ? node.name : undefined;
  const { inputs = [] } = factory?.workstations?.find(({ name }) => name === station) ?? {};
  const places = station === undefined ? [node.name] : inputs.map(placeName);
  return ({ work, phase, workstation }) =>
    phase === "running" ? workstation === station : places.includes(placeName(work)) && !!snapshot.work(work.workId);
}

function matches({ work, phase, workstation, blocked }: WorkRow, words: readonly string[], moment: Moment): boolean {
  if (words.length === 0) return true;
  const reason = blocked && `${blocked.reason} ${reasonText(blocked)}`;
  // An id is mostly hash, in which a short word would match by chance.
  const isItsId = words.length === 1 && words[0] === work.workId.toLowerCase();
  const errors = moment.history.errors.length > 0 ? errorsOf(moment, work.workId).join("\n") : "";
  return isItsId || hasWords(words, work.name, placeName(work), phase, workstation, reason, errors);
}

/** The Work that matches at a moment, and how many more of such a name are yet to come. */
export function findWork(
  moment: Moment,
  { text = "", phase, node }: Selection & { readonly phase: Phase | undefined },
): { rows: WorkRow[]; later: number } {
  const words = wordsOf(text);
  const isAtNode = nodeFilter(moment, node);
  const rows: WorkRow[] = [];
  let later = 0;
  for (const [workId, [first]] of moment.history.works) {
    const row = (first?.atMs ?? 0) <= moment.snapshot.virtualElapsedMs ? workRow(moment, workId) : undefined;
    if (!row) later += Number(words.length === 0 || hasWords(words, first?.after?.name));
    else if ((!phase || row.phase === phase) && isAtNode(row) && matches(row, words, moment)) rows.push(row);
  }
  return { rows: [...groupsOf(rows, (row) => row.phase, PHASES).values()].flat(), later };
}
