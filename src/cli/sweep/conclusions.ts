import {
  LEAST_GAIN,
  listNames,
  type SweepAdvice,
  type SweepGain,
  type SweepPoint,
  type SweepResult,
} from "../../analysis";
import { at, getOwn } from "../../common";
import { oddsSentences, shellWord } from "../plan/columns";
import type { PlanFlags } from "../plan/flags";
import { percentText } from "../terminal/format";
import { placeText } from "./settings";

/** How each gain of the capacity `to` over the capacity `from` is told. */
const GAIN_SENTENCES: readonly [
  Exclude<keyof SweepGain, "capacity" | "averagedRuns" | "starvedWorkTypes">,
  (from: number, to: number, share: string) => string,
][] = [
  ["finishedWork", (from, to, share) => `With ${from}, ${share} less Work finishes than with ${to}.`],
  ["elapsedTime", (from, to, share) => `Going from ${from} to ${to} cuts total time by ${share}.`],
  ["leadTime", (from, to, share) => `Going from ${from} to ${to} cuts lead time by ${share}.`],
];

export function allowanceText({
  quota,
  calendar,
  schedule,
}: NonNullable<SweepPoint["bottleneck"]>): string | undefined {
  if (schedule !== undefined) return `schedule of ${schedule}`;
  if (quota !== undefined) return `quota of ${quota}`;
  return calendar === undefined ? undefined : `working hours of ${calendar}`;
}

function bottleneckSentence(point: SweepPoint): string {
  const { bottleneck, resources } = point;
  const label = `Bottleneck${placeText(point)}:`;
  if (!bottleneck) return `${label} none found. No change that was tried saves much time.`;
  const { resource, workstation } = bottleneck;
  const allowance = allowanceText(bottleneck);
  if (bottleneck.schedule !== undefined) return `${label} the ${allowance}. Firing more often would save time.`;
  if (allowance) return `${label} the ${allowance}. Work is held up longest at ${workstation}.`;
  if (resource === null) return `${label} the workstation ${workstation}. Speeding it up would save time.`;
  const utilization = resources.find(({ name }) => name === resource)?.utilization;
  const inUse = utilization ? `, ${percentText(utilization.mean)} in use` : "";
  return `${label} the pool ${resource}${inUse}. Work waits longest for it at ${workstation}.`;
}

/** What the greatest gain over a capacity is. Nothing if none is worth having. */
function shortfallText(gain: SweepGain | undefined, largest: number): string {
  if (!gain) return "";
  const { capacity, averagedRuns, starvedWorkTypes } = gain;
  if (averagedRuns?.mean)
    return `With ${capacity}, ${percentText(averagedRuns.mean)} of the runs get stuck or meet a limit.`;
  const [greatest] = GAIN_SENTENCES.map(([measure, sentence]) => ({ share: gain[measure]?.mean ?? 0, sentence }))
    .filter(({ share }) => share > LEAST_GAIN)
    .sort((a, b) => b.share - a.share);
  const share = greatest?.share ?? 0;
  // Where all Work is as badly off, no type need be singled out.
  const starves = starvedWorkTypes.length > 0 && share <= 0.5;
  return [
    greatest?.sentence(capacity, largest, percentText(share)),
    starves && `With ${capacity}, Work of type ${listNames(starvedWorkTypes, "and")} is starved.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function adviceSentences(advice: SweepAdvice, mostOfAll: SweepPoint["capacities"]): string {
  const { resource, enough, isSettled, gains } = advice;
  const { [resource]: largest = 0, ...others } = mostOfAll;
  const shortfall = shortfallText(
    gains.findLast(({ capacity }) => capacity < (enough ?? largest)),
    largest,
  );
  const label = `Capacity of ${resource}${placeText({ ...advice, capacities: others })}:`;
  const beyond =
    enough === largest
      ? "Work hardly queues for it there"
      : `going on to ${largest} gains no more than ${percentText(LEAST_GAIN)}`;
  const verdict =
    enough === null
      ? `Work still queues for it at ${largest}, so try more.`
      : `more than ${enough} stops helping; ${beyond}.`;
  const doubt = isSettled ? "" : "The intervals allow another answer, which more --runs would settle.";
  return [label, verdict, shortfall, doubt].filter(Boolean).join(" ");
}

function withoutAdvice(points: readonly SweepPoint[], mostOfAll: SweepPoint["capacities"]): string[] {
  const isLargest = ({ capacities }: SweepPoint): boolean =>
    Object.entries(capacities).every(([pool, capacity]) => capacity === getOwn(mostOfAll, pool));
  if (points.every(isLargest)) return [];
  return points
    .filter((point) => isLargest(point) && point.averagedRuns < point.runs)
    .map((point) => `Runs${placeText(point)} got stuck or met a limit, so there is no advice on capacity.`);
}

/** The odds, the bottleneck at the first point and at the last, and how much of each pool is enough. */
export function conclusions({ points, advice }: SweepResult, flags: PlanFlags): string[] {
  const judged = points.filter(({ bottleneck, averagedRuns, runs }) => bottleneck || averagedRuns === runs);
  const { capacities: mostOfAll } = at(points, points.length - 1);
  const ends = new Set([...judged.slice(0, 1), ...judged.slice(-1)]);
  return [
    ...(points.length === 1 ? oddsSentences(at(points, 0), flags) : []),
    ...[...ends].map(bottleneckSentence),
    ...advice.map((one) => adviceSentences(one, mostOfAll)),
    ...withoutAdvice(points, mostOfAll),
  ];
}

/** `run` has no flag for a speed or a load. */
function isRepeatable({ problemSeed, speeds = {}, load = 1 }: SweepPoint): boolean {
  return problemSeed !== undefined && [load, ...Object.values(speeds)].every((factor) => factor === 1);
}

/** The notes, and the flags with which `run` repeats a run that had a problem. */
export function warnings({ points, notes }: SweepResult): string[] {
  const messages = notes.map(({ message }) => message);
  const point = points.findLast(isRepeatable);
  if (point?.problemSeed === undefined) return messages;
  const flagsOf = (flag: string, values: object = {}): string[] =>
    Object.entries(values).map(([name, value]) => `${flag} ${shellWord(`${name}=${value}`)}`);
  const flags = [
    `--seed ${shellWord(point.problemSeed)}`,
    ...flagsOf("--arg", point.args),
    ...flagsOf("--capacity", point.capacities),
  ];
  return [...messages, `\`run\` repeats a run with a problem, given: ${flags.join(" ")}`];
}
