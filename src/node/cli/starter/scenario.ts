import { listNames } from "../../../analysis/summary/list-names";
import type { FactoryDefinition } from "../../../factory/definition";
import { compileNet, type Net } from "../../../factory/net";
import { defaultWork } from "../../../scenario/default-work";
import { SCENARIO_V2 } from "../../../scenario/scenario";
import { safeText } from "../terminal/safe-text";
import { starterRules } from "./rules";
import { commentedOut, indented, scalar } from "./yaml-text";

const RULES_GUIDE = [
  "Each dispatch draws one of its rule's `choices` by weight; write `outcomes` instead, without weights, for a sequence.",
  "A duration is a span (90s, 1h30m) or a draw, such as { lognormal: { median: 6m, p95: 20m } }. Add `cost` to sum prices.",
];

function flowMap(entries: readonly (readonly [string, string | number])[]): string {
  return `{ ${entries.map(([key, value]) => `${scalar(key)}: ${value}`).join(", ")} }`;
}

function settingLines({ factory, stations, pools }: Net): string[] {
  const scheduled = stations.filter(({ schedule }) => schedule).map(({ name }) => name);
  const until =
    scheduled.length > 0 ? `ends the run, and turns on the schedule of ${listNames(scheduled)}` : "ends the run";
  const args = (factory.invocationSignature?.parameters ?? []).flatMap(({ name, defaultValue, required }) =>
    defaultValue !== undefined || required ? [[name, scalar(String(defaultValue ?? ""))] as const] : [],
  );
  return commentedOut([
    `until: 8h # ${until}`,
    ...(pools.length > 0 ? [`capacities: ${flowMap(pools.map(({ name, capacity }) => [name, capacity]))}`] : []),
    ...(args.length > 0 ? [`args: ${flowMap(args)}`] : []),
    "expect: { status: finished, stranded: 0 } # decides the exit code of `run`",
  ]);
}

function workLines({ factory, stations }: Net): string[] {
  const work = defaultWork(factory);
  if (!work) return [];
  const polled = stations.find(({ definition }) => definition.behavior === "POLLER")?.routes.accepted[0]?.place;
  const arriving = scalar(polled?.workType.name ?? work.workType);
  return commentedOut([
    "Given no Work here or by --work, a run takes the seeds in inputs/, or else makes one up.",
    "initialSubmissions:",
    `  - { name: first, workType: ${scalar(work.workType)} }`,
    polled ? "arrivals: # this is how a poller is fed" : "arrivals:",
    `  - { every: { exponential: { mean: 10m } }, count: 20, work: { workType: ${arriving} } }`,
  ]);
}

/** A commented YAML scenario that runs as printed. */
export function starterScenario(factory: FactoryDefinition): string {
  const net = compileNet(factory);
  const rules = starterRules(net);
  const paragraphs = [
    [
      `# A scenario for ${factory.name}. It runs as it is; uncomment and edit it until it tells the truth.`,
      `schemaVersion: ${SCENARIO_V2}`,
      "seed: first-try",
      ...settingLines(net),
    ],
    workLines(net),
    rules.length > 0 ? [...commentedOut(RULES_GUIDE), "rules:", ...indented(rules)] : [],
  ];
  // Names also stand in comments, where a line break would start a line of YAML.
  const texts = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}
