import { LEAST_GAIN, type SweepAdvice, type SweepGain, type SweepPoint, type SweepResult } from "../../analysis";
import { at } from "../../common";
import { counted, percentText } from "../terminal/format";

/** How each gain of the capacity `to` over the capacity `from` is told. */
const GAIN_SENTENCES: readonly [
  Exclude<keyof SweepGain, "capacity">,
  (from: number, to: number, share: string) => string,
][] = [
  ["averagedRuns", (from, to, share) => `With ${from}, ${share} fewer runs get to their end than with ${to}.`],
  ["finishedWork", (from, to, share) => `With ${from}, ${share} less Work finishes than with ${to}.`],
  ["elapsedTime", (from, to, share) => `Going from ${from} to ${to} cuts total time by ${share}.`],
  ["leadTime", (from, to, share) => `Going from ${from} to ${to} cuts lead time by ${share}.`],
];

function settingsOf({ capacities }: SweepPoint): string[] {
  return Object.entries(capacities).map(([pool, capacity]) => `${pool}=${capacity}`);
}

function placeText(point: SweepPoint): string {
  const settings = settingsOf(point);
  return settings.length > 0 ? ` at ${settings.join(", ")}` : "";
}

export function headline({ points }: SweepResult): string {
  const runs = counted(at(points, 0).runs, "run");
  const where = points.length > 1 ? ` at each of ${counted(points.length, "point")}, with the same seeds` : "";
  return `${runs}${where}. Figures are means, with their 95% intervals.`;
}

function bottleneckSentence(point: SweepPoint): string {
  const { bottleneck, resources } = point;
  const label = `Bottleneck${placeText(point)}:`;
  if (!bottleneck) return `${label} none, as no Work took any time.`;
  const { resource, workstation } = bottleneck;
  const utilization = resources.find(({ name }) => name === resource)?.utilization;
  if (!utilization) return `${label} no pool, as Work hardly queues for any. Most working time goes to ${workstation}.`;
  return `${label} the pool ${resource}, ${percentText(utilization.mean)} in use. Work waits longest for it at ${workstation}.`;
}

/** What the greatest gain over a capacity is. Nothing if none is worth having. */
function shortfallText(gain: SweepGain | undefined, largest: number): string {
  if (!gain) return "";
  const [greatest] = GAIN_SENTENCES.map(([measure, sentence]) => ({ share: gain[measure]?.mean ?? 0, sentence }))
    .filter(({ share }) => share > LEAST_GAIN)
    .sort((a, b) => b.share - a.share);
  return greatest?.sentence(gain.capacity, largest, percentText(greatest.share)) ?? "";
}

function adviceSentences({ resource, enough, isSettled, gains }: SweepAdvice, largestPoint: SweepPoint): string {
  const { [resource]: largest = 0, ...others } = largestPoint.capacities;
  const condition = placeText({ ...largestPoint, capacities: others });
  const shortfall = shortfallText(
    gains.findLast(({ capacity }) => capacity < (enough ?? largest)),
    largest,
  );
  const label = `Capacity of ${resource}${condition}:`;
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

/** The bottleneck where capacity is scarcest and where it is most plentiful, and how much of each pool is enough. */
export function conclusions({ points, advice }: SweepResult): string[] {
  const averaged = points.filter(({ averagedRuns }) => averagedRuns > 0);
  const largest = at(points, points.length - 1);
  const ends = new Set([...averaged.slice(0, 1), ...averaged.slice(-1)]);
  return [
    ...[...ends].map(bottleneckSentence),
    ...advice.map((one) => adviceSentences(one, largest)),
    ...(largest.averagedRuns > 0
      ? []
      : [`Every run${placeText(largest)} got stuck or met a limit, so there is no advice on capacity.`]),
  ];
}

function shellWord(word: string): string {
  return /^[\w.,:=@/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The notes, and the flags with which `run` repeats a run that had a problem. */
export function warnings({ points, notes }: SweepResult): string[] {
  const messages = notes.map(({ message }) => message);
  const point = points.findLast(({ problemSeed }) => problemSeed !== undefined);
  if (point?.problemSeed === undefined) return messages;
  const capacities = settingsOf(point).map((setting) => ` --capacity ${shellWord(setting)}`);
  const flags = `--seed ${shellWord(point.problemSeed)}${capacities.join("")}`;
  return [...messages, `\`run\` repeats a run with a problem, given: ${flags}`];
}
