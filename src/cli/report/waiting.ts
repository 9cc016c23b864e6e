import { listNames, type RunReport } from "../../analysis";
import { addTo, at, countText, getOwn } from "../../common";
import type { Passage, Section } from "../../files";
import type { BlockedReason, BlockedWork } from "../../kernel";
import { placeId } from "../../model";
import { counted } from "../terminal/format";
import { passage, shortened } from "./passages";

const MOST_GROUPS = 12;
const MOST_WORK_IN_A_GROUP = 5;
const MOST_DEPENDENTS_NAMED = 4;
const LONGEST_DETAIL = 600;

const REASONS: Record<BlockedReason, string> = {
  "no-consumer": "which no workstation takes",
  dependency: "waiting on a dependency",
  partner: "waiting for a partner",
  guard: "held by a guard",
  "no-rule": "which no rule of the scenario matches",
  "rule-exhausted": "whose rule has run out of outcomes",
  capacity: "waiting for capacity",
  quota: "waiting for a quota",
  calendar: "waiting for working hours",
  approval: "waiting for approval",
  unroutable: "dropped from the board",
};

/** A recording from a later release may hold reasons that are new to us. */
type Blocked = Omit<BlockedWork, "reason"> & { readonly reason: string };

/** A run's end. One that is known from a recording alone has no board to ask, and nobody has judged what is stranded. */
export interface Waits extends Partial<Pick<RunReport, "snapshot" | "stranded">> {
  readonly summary: { status?: string; blocked?: readonly Blocked[]; unroutable?: readonly Blocked[] };
}

/** For each Work's id, the blocked Work that depends on it and that it has yet to satisfy. */
type Dependents = ReadonlyMap<string, readonly Blocked[]>;

/** How blocked Work is tied to the rest of the board. */
interface Ties {
  readonly dependents: Dependents;
  /** The FAILED places that hold Work of each name. */
  readonly failedNames: ReadonlyMap<string, readonly string[]>;
}

function findFailedNames({ snapshot }: Waits): Ties["failedNames"] {
  const places = new Map<string, string[]>();
  for (const { name, workType, state, stateType } of snapshot?.works() ?? []) {
    if (stateType === "FAILED") addTo(places, name, placeId(workType, state));
  }
  return places;
}

function findDependents({ summary, snapshot }: Waits): Dependents {
  const dependents = new Map<string, Blocked[]>();
  for (const work of summary.blocked ?? []) {
    for (const { workId, requiredState } of snapshot?.work(work.workId)?.dependsOn ?? []) {
      if (snapshot?.work(workId)?.state !== requiredState) addTo(dependents, workId, work);
    }
  }
  return dependents;
}

/** All that waits on some Work, however indirectly, nearest first. */
function heldUpBy(works: readonly Blocked[], dependents: Dependents): Blocked[] {
  const reached = new Set(works);
  for (const { workId } of reached) for (const dependent of dependents.get(workId) ?? []) reached.add(dependent);
  return [...reached].slice(works.length);
}

function namesOf(works: readonly Blocked[], most: number): string {
  return listNames(
    works.map(({ name }) => name),
    "and",
    most,
  );
}

/** One entry for each different explanation, with the names that share it. */
function explanations(works: readonly Blocked[]): Passage[] {
  const byDetail = new Map<string, Blocked[]>();
  for (const work of works) addTo(byDetail, work.detail, work);
  const shown = [...byDetail].slice(0, MOST_WORK_IN_A_GROUP);
  const unshown = shown.reduce((rest, [, sharing]) => rest - sharing.length, works.length);
  const passages = shown.flatMap(([detail, sharing]) => [
    { ...passage("names", namesOf(sharing, MOST_WORK_IN_A_GROUP)), workId: at(sharing, 0).workId },
    passage("why", shortened(detail, LONGEST_DETAIL)),
  ]);
  return unshown > 0 ? [...passages, passage("note", `and ${countText(unshown)} more`)] : passages;
}

function groupPassages(works: readonly Blocked[], { dependents, failedNames }: Ties): Passage[] {
  const { workType, state, reason } = at(works, 0);
  const awaitsPartner = reason === "partner" || reason === "guard";
  const failedIn = [...new Set(awaitsPartner ? works.flatMap(({ name }) => failedNames.get(name) ?? []) : [])];
  const heldUp = heldUpBy(works, dependents);
  const waitsOn = `Waiting on ${works.length === 1 ? "it" : "them"}: ${namesOf(heldUp, MOST_DEPENDENTS_NAMED)}.`;
  // To the kernel, a schedule's firing is one more partner.
  const awaitsSchedule = reason === "partner" && works.every(({ detail }) => !detail.includes("waits for a partner"));
  const why = awaitsSchedule ? "waiting for a schedule" : (getOwn(REASONS, reason) ?? reason);
  return [
    passage("group", `${countText(works.length)} in ${placeId(workType, state)}, ${why}`),
    ...explanations(works),
    ...(failedIn.length > 0 ? [passage("note", `Work of the same name has failed, in ${listNames(failedIn)}.`)] : []),
    ...(heldUp.length > 0 ? [passage("note", waitsOn)] : []),
  ];
}

/** Causes come before the Work that only depends on them, and then large groups before small ones. */
function byGroup(works: readonly Blocked[], ties: Ties): Passage[] {
  const byCause = new Map<string, Blocked[]>();
  for (const work of works) addTo(byCause, `${work.reason} ${placeId(work.workType, work.state)}`, work);
  const isEffect = (group: Blocked[]): number => Number(at(group, 0).reason === "dependency");
  const groups = [...byCause.values()].sort((a, b) => isEffect(a) - isEffect(b) || b.length - a.length);
  const unshown = groups.slice(MOST_GROUPS);
  const rest = `and ${countText(unshown.flat().length)} more in ${counted(unshown.length, "group")}; --json lists all`;
  return [
    ...groups.slice(0, MOST_GROUPS).flatMap((group) => groupPassages(group, ties)),
    ...(unshown.length > 0 ? [passage("rest", rest)] : []),
  ];
}

/** Why unfinished Work waits and what waits on it, in a bounded number of lines. */
export function waitingSections(waits: Waits): Section[] {
  const { status, blocked = [], unroutable = [] } = waits.summary;
  if (blocked.length === 0) return [];
  const ties = { dependents: findDependents(waits), failedNames: findFailedNames(waits) };
  const onBoard = blocked.filter(({ reason }) => reason !== "unroutable");
  const isStranded = ({ workId }: Blocked): boolean => waits.stranded?.has(workId) ?? status === "stuck";
  const others = onBoard.filter((work) => !isStranded(work));
  return [
    { heading: "Unroutable Work", tone: "bad", passages: byGroup(unroutable, ties) },
    { heading: "Stranded Work", tone: "bad", passages: byGroup(onBoard.filter(isStranded), ties) },
    { heading: "Waiting when the run ended", tone: "warn", passages: byGroup(others, ties) },
  ];
}
