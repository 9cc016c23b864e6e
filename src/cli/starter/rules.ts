import { type ExpectedWork, findPlanners, unsourcedTypes } from "../../analysis";
import { spanText } from "../../common";
import { canDispatch } from "../../kernel";
import { DEFAULT_DURATION_MS, type Net, type Route, type Station, type WorkType } from "../../model";
import { commentedOut, indented, scalar } from "./yaml-text";

/** An outcome as YAML, and where it leads. */
interface Choice {
  readonly choice: string;
  readonly routes: readonly Route[];
}

function leadsTo(routes: readonly Route[]): string {
  return `-> ${routes.map(({ place }) => place.id).join(", ") || "nowhere"}`;
}

/** A deadline shorter than the default would make the rule time out as printed. */
function durationOf({ deadlineMs = Infinity }: Station): string {
  return spanText(Math.min(DEFAULT_DURATION_MS, deadlineMs));
}

function itemLine({ workType, isNamesake }: ExpectedWork): string {
  const name = scalar(isNamesake ? "{lead}" : `${workType.name.slice(0, 64)}-{n}`);
  return `- { name: ${name}, workTypeName: ${scalar(workType.name)}${isNamesake ? "" : ", count: 1"} }`;
}

function batchLines(key: "spawn" | "submit", note: string, works: readonly ExpectedWork[]): string[] {
  return [`${key}: # ${note}`, "  works:", ...indented(indented(works.map(itemLine)))];
}

/** A worker that takes submitted Work straight to its end is likely there to write other Work. */
function mayWriteWork({ kind, inputs, routes }: Station, unsourced: readonly WorkType[]): boolean {
  const takesSubmitted = inputs.some(({ type, workType }) => type === "INITIAL" && unsourced.includes(workType));
  const endsIt = routes.labels.size === 0 && routes.accepted.every(({ place }) => place.isFinished);
  return kind === "worker" && takesSubmitted && endsIt;
}

/** What the Factory shows is live. What is only a guess is commented out. */
function stubLines(station: Station, expected: readonly ExpectedWork[] | undefined, unsourced: WorkType[]): string[] {
  if (expected?.length) return batchLines("spawn", "the Factory counts on this workstation to emit these", expected);
  const guesses = (expected || mayWriteWork(station, unsourced) ? unsourced : [])
    .filter((workType) => workType.initial && !station.inputs.some((input) => input.workType === workType))
    .map((workType) => ({ workType, isNamesake: false }));
  if (guesses.length === 0) return [];
  return commentedOut(batchLines(expected ? "spawn" : "submit", "if its agent writes new Work", guesses));
}

/** The label that ends its Work well comes first, so that the scenario as printed does not loop. */
function successes({ routes }: Station): Choice[] {
  if (routes.labels.size === 0) return [{ choice: "result: accepted", routes: routes.accepted }];
  const labels = [...routes.labels].map(([label, routes]) => ({ choice: `label: ${scalar(label)}`, routes }));
  const ending = labels.find(({ routes }) => routes.every(({ place }) => place.type === "TERMINAL"));
  return ending ? [ending, ...labels.filter((label) => label !== ending)] : labels;
}

function setbacks({ kind, routes, definition }: Station): Choice[] {
  const mayReject = definition.onRejection?.length || definition.behavior === "REPEATER";
  return [
    ...(definition.onContinue?.length ? [{ choice: "result: continued", routes: routes.continued }] : []),
    ...(mayReject ? [{ choice: "result: rejected", routes: routes.rejected }] : []),
    ...(kind === "worker" ? [{ choice: "result: failed", routes: routes.failed }] : []),
  ];
}

function ruleLines(station: Station, stub: readonly string[]): string[] {
  const duration = `duration: ${durationOf(station)}`;
  const choices = [...successes(station), ...setbacks(station)].flatMap(({ choice, routes }, index) => {
    if (index > 0) return [`# - { weight: 1, ${choice}, ${duration} } # ${leadsTo(routes)}`];
    if (stub.length === 0) return [`- { weight: 9, ${choice}, ${duration} } # ${leadsTo(routes)}`];
    return ["- weight: 9", ...indented([`${choice} # ${leadsTo(routes)}`, duration, ...stub])];
  });
  const inputs = station.inputs.map(({ id }) => id).join(" + ") || "a schedule";
  return [
    `- selector: { workstation: ${scalar(station.name)} } # from ${inputs}`,
    "  choices:",
    ...indented(indented(choices)),
  ];
}

/** A rule for each station that a worker or a person answers for. Logical moves take none. */
export function starterRules(net: Net): string[] {
  const planners = findPlanners(net);
  const emitted = new Set([...planners.values()].flat().map(({ workType }) => workType));
  const unsourced = [...unsourcedTypes(net)].filter((type) => !emitted.has(type));
  return net.stations
    .filter((station) => station.kind !== "logical" && canDispatch(station))
    .flatMap((station) => ["", ...ruleLines(station, stubLines(station, planners.get(station), unsourced))])
    .slice(1);
}
