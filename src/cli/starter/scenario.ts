import { hasProblem, listNames } from "../../analysis";
import { compileNet, defaultWork, type FactoryDefinition, type Net, redactFactory, SCENARIO_V2 } from "../../model";
import { safeText } from "../terminal/safe-text";
import { NO_REMEDIES, type Remedies, remediesFor } from "./remedies";
import { starterRules } from "./rules";
import { troubleLines, tryOut } from "./trial";
import { commentedOut, indented, scalar } from "./yaml-text";

const RULES_GUIDE = [
  "Each dispatch draws one of its rule's `choices` by weight; write `outcomes` instead, without weights, for a sequence.",
  "A duration is a span (90s, 1h30m) or a draw, such as { lognormal: { median: 6m, p95: 20m } }. Add `cost` to sum prices.",
];

function flowMap(entries: readonly (readonly [string, string | number])[]): string {
  return `{ ${entries.map(([key, value]) => `${scalar(key)}: ${value}`).join(", ")} }`;
}

function settingLines({ factory, stations, pools }: Net, { needsSchedules, intervals }: Remedies): string[] {
  const scheduled = stations.filter(({ schedule }) => schedule).map(({ name }) => name);
  const purpose =
    scheduled.length > 0 ? `ends the run, and turns on the schedule of ${listNames(scheduled)}` : "ends the run";
  const until = [`until: 8h # ${purpose}`];
  const args = (factory.invocationSignature?.parameters ?? []).flatMap(({ name, defaultValue, required }) =>
    defaultValue !== undefined || required ? [[name, scalar(String(defaultValue ?? ""))] as const] : [],
  );
  const intervalArgs = intervals.map((name) => [name, "1h"] as const);
  const ending = needsSchedules ? "status: horizon" : "status: finished, stranded: 0";
  return [
    ...(needsSchedules ? until : commentedOut(until)),
    ...(intervals.length > 0 ? [`args: ${flowMap(intervalArgs)}`] : []),
    ...commentedOut([
      ...(pools.length > 0 ? [`capacities: ${flowMap(pools.map(({ name, capacity }) => [name, capacity]))}`] : []),
      ...(args.length > 0 && intervals.length === 0 ? [`args: ${flowMap(args)}`] : []),
      `expect: { ${ending} } # decides the exit code of \`run\``,
    ]),
  ];
}

/** Each Work has a batch of its own, since names in one batch must differ. */
function joiningLines({ together, tags }: Remedies): string[] {
  const tagged = tags.length > 0 ? `, tags: ${flowMap(tags.map((tag) => [tag, "same"]))}` : "";
  return [
    "initialSubmissions: # a join needs all of these; one name and one trace let its guards hold",
    ...together.flatMap(({ workType }) => [
      "  - type: FACTORY_REQUEST_BATCH",
      `    works: [{ name: first, workTypeName: ${scalar(workType.name)}, traceId: first${tagged} }]`,
    ]),
  ];
}

function workLines({ factory, stations }: Net, remedies: Remedies): string[] {
  const work = defaultWork(factory);
  if (!work) return [];
  if (remedies.together.length > 0) return joiningLines(remedies);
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

function scenarioText(net: Net, remedies: Remedies, trouble: readonly string[] = []): string {
  const rules = starterRules(net);
  const paragraphs = [
    [
      `# A scenario for ${net.factory.name}. It runs as it is; uncomment and edit it until it tells the truth.`,
      ...commentedOut(trouble),
      `schemaVersion: ${SCENARIO_V2}`,
      "seed: first-try",
      ...settingLines(net, remedies),
    ],
    workLines(net, remedies),
    rules.length > 0 ? [...commentedOut(RULES_GUIDE), "rules:", ...indented(rules)] : [],
  ];
  // Names also stand in comments, where a line break would start a line of YAML.
  const texts = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}

/** A commented YAML scenario that runs as printed. It is tried first, and `trouble` says why it would not end well. */
export async function starterScenario(factory: FactoryDefinition): Promise<{ text: string; trouble: string[] }> {
  const net = compileNet(redactFactory(factory));
  const start = net.workTypes.get(defaultWork(factory)?.workType ?? "")?.initial;
  const plain = scenarioText(net, NO_REMEDIES);
  const summary = await tryOut(factory, plain);
  if (!hasProblem(summary)) return { text: plain, trouble: [] };
  const mended =
    start && summary.status === "stuck" ? scenarioText(net, remediesFor(net, start, summary.blocked)) : plain;
  if (mended !== plain && !hasProblem(await tryOut(factory, mended))) return { text: mended, trouble: [] };
  const trouble = troubleLines(summary);
  return { text: scenarioText(net, NO_REMEDIES, trouble), trouble };
}
