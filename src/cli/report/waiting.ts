import { listNames, type RunReport } from "../../analysis";
import { addTo, at, countText } from "../../common";
import type { BlockedReason, BlockedWork } from "../../kernel";
import { placeId } from "../../model";
import { counted, wrap } from "../terminal/format";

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
  approval: "waiting for approval",
  unroutable: "dropped from the board",
};

/** For each Work's id, the blocked Work that depends on it and that it has yet to satisfy. */
type Dependents = ReadonlyMap<string, readonly BlockedWork[]>;

/** How blocked Work is tied to the rest of the board. */
interface Ties {
  readonly dependents: Dependents;
  /** The FAILED places that hold Work of each name. */
  readonly failedNames: ReadonlyMap<string, readonly string[]>;
}

function findFailedNames({ snapshot }: RunReport): Ties["failedNames"] {
  const places = new Map<string, string[]>();
  for (const { name, workType, state, stateType } of snapshot.works()) {
    if (stateType === "FAILED") addTo(places, name, placeId(workType, state));
  }
  return places;
}

function findDependents({ summary, snapshot }: RunReport): Dependents {
  const dependents = new Map<string, BlockedWork[]>();
  for (const work of summary.blocked) {
    for (const { workId, requiredState } of snapshot.work(work.workId)?.dependsOn ?? []) {
      if (snapshot.work(workId)?.state !== requiredState) addTo(dependents, workId, work);
    }
  }
  return dependents;
}

/** All that waits on some Work, however indirectly, nearest first. */
function heldUpBy(works: readonly BlockedWork[], dependents: Dependents): BlockedWork[] {
  const reached = new Set(works);
  for (const { workId } of reached) for (const dependent of dependents.get(workId) ?? []) reached.add(dependent);
  return [...reached].slice(works.length);
}

function namesOf(works: readonly BlockedWork[], most: number): string {
  return listNames(
    works.map(({ name }) => name),
    "and",
    most,
  );
}

/** One entry for each different explanation, with the names that share it. */
function explanations(works: readonly BlockedWork[]): string[] {
  const byDetail = new Map<string, BlockedWork[]>();
  for (const work of works) addTo(byDetail, work.detail, work);
  const shown = [...byDetail].slice(0, MOST_WORK_IN_A_GROUP);
  const unshown = shown.reduce((rest, [, sharing]) => rest - sharing.length, works.length);
  const lines = shown.flatMap(([detail, sharing]) => {
    const why = detail.length > LONGEST_DETAIL ? `${detail.slice(0, LONGEST_DETAIL)}...` : detail;
    return [...wrap(namesOf(sharing, MOST_WORK_IN_A_GROUP), "    "), ...wrap(why, "        ", "      ")];
  });
  return unshown > 0 ? [...lines, `    and ${countText(unshown)} more`] : lines;
}

function groupLines(works: readonly BlockedWork[], { dependents, failedNames }: Ties): string[] {
  const { workType, state, reason } = at(works, 0);
  const awaitsPartner = reason === "partner" || reason === "guard";
  const failedIn = [...new Set(awaitsPartner ? works.flatMap(({ name }) => failedNames.get(name) ?? []) : [])];
  const heldUp = heldUpBy(works, dependents);
  const waitsOn = `Waiting on ${works.length === 1 ? "it" : "them"}: ${namesOf(heldUp, MOST_DEPENDENTS_NAMED)}.`;
  return [
    `  ${countText(works.length)} in ${placeId(workType, state)}, ${REASONS[reason]}`,
    ...explanations(works),
    ...(failedIn.length > 0
      ? wrap(`Work of the same name has failed, in ${listNames(failedIn)}.`, "      ", "    ")
      : []),
    ...(heldUp.length > 0 ? wrap(waitsOn, "      ", "    ") : []),
  ];
}

/** Causes come before the Work that only depends on them, and then large groups before small ones. */
function section(heading: string, works: readonly BlockedWork[], ties: Ties): string[] {
  if (works.length === 0) return [];
  const byCause = new Map<string, BlockedWork[]>();
  for (const work of works) addTo(byCause, `${work.reason} ${placeId(work.workType, work.state)}`, work);
  const isEffect = (group: BlockedWork[]): number => Number(at(group, 0).reason === "dependency");
  const groups = [...byCause.values()].sort((a, b) => isEffect(a) - isEffect(b) || b.length - a.length);
  const unshown = groups.slice(MOST_GROUPS);
  const rest = `  and ${countText(unshown.flat().length)} more in ${counted(unshown.length, "group")}; --json lists all`;
  return [
    heading,
    ...groups.slice(0, MOST_GROUPS).flatMap((group) => groupLines(group, ties)),
    ...(unshown.length > 0 ? [rest] : []),
  ];
}

/** Why unfinished Work waits and what waits on it, in a bounded number of lines. */
export function waitingSections(report: RunReport): string[][] {
  const { summary, stranded } = report;
  if (summary.blocked.length === 0) return [];
  const ties = { dependents: findDependents(report), failedNames: findFailedNames(report) };
  const onBoard = summary.blocked.filter(({ reason }) => reason !== "unroutable");
  const isStranded = ({ workId }: BlockedWork): boolean => stranded.has(workId);
  return [
    section("Unroutable Work", summary.unroutable, ties),
    section("Stranded Work", onBoard.filter(isStranded), ties),
    section(
      "Waiting when the run ended",
      onBoard.filter((work) => !isStranded(work)),
      ties,
    ),
  ];
}
