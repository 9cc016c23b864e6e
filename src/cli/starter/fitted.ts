import { ENOUGH_SAMPLES, type FitResult, type FittedWorkstation } from "../../analysis";
import { isObject } from "../../common";
import type { ScenarioRule } from "../../model";
import { counted, durationText, percentText, wrap } from "../terminal/format";
import { safeText } from "../terminal/safe-text";
import { commentedOut, indented, scalar } from "./yaml-text";

const SPAN = /^(\d+(ms|[dhms]))+$/;
const LONGEST_FLOW = 100;

function flow(value: unknown): string {
  if (typeof value === "string") return SPAN.test(value) ? value : scalar(value);
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (!isObject(value)) return String(value);
  const entries = Object.entries(value).map(([key, item]) => `${scalar(key)}: ${flow(item)}`);
  return `{ ${entries.join(", ")} }`;
}

function listItem([first, ...rest]: readonly string[]): string[] {
  return [`- ${first}`, ...indented(rest)];
}

/** One line if that is short, and else a line for each part. A list of spans is filled like prose. */
function block(value: unknown): string[] {
  const line = flow(value);
  if (line.length <= LONGEST_FLOW || typeof value !== "object" || value === null) return [line];
  if (!Array.isArray(value)) return Object.entries(value).flatMap(([key, item]) => field(key, item));
  return value.every((item) => typeof item === "number" || SPAN.test(item))
    ? wrap(line, " ", "")
    : value.flatMap((item) => listItem(block(item)));
}

function field(key: string, value: unknown): string[] {
  const line = flow(value);
  const isShort = line.length <= LONGEST_FLOW || typeof value !== "object";
  return isShort ? [`${scalar(key)}: ${line}`] : [`${scalar(key)}:`, ...indented(block(value))];
}

function ruleLines({ name, dispatches, leftOut, meanDurationMs }: FittedWorkstation, rule?: ScenarioRule): string[] {
  const uncounted = leftOut > 0 ? ` ${counted(leftOut, "other")} had no usable answer.` : "";
  if (!rule) return commentedOut([`${name}: no samples, so it is accepted after 1 minute.${uncounted}`]);
  const sample = `${counted(dispatches, "dispatch", "dispatches")}${dispatches < ENOUGH_SAMPLES ? " (thin)" : ""}`;
  const choices = (rule.choices ?? []).flatMap((choice) => {
    const [first, ...rest] = block(choice);
    const { weight = 1, visit } = choice;
    const rivals = (rule.choices ?? []).reduce((sum, one) => sum + (one.visit === visit ? (one.weight ?? 1) : 0), 0);
    const among = visit ? ` at visit ${visit}` : rivals < dispatches ? " at other visits" : "";
    return listItem([`${first} # ${weight} of ${rivals}${among}, ${percentText(weight / rivals)}`, ...rest]);
  });
  return [
    ...commentedOut([`${name}: ${sample}, mean ${durationText(meanDurationMs)}.${uncounted}`]),
    ...listItem([...field("selector", rule.selector), "choices:", ...indented(choices)]),
  ];
}

/** A fitted scenario as YAML, with its sample sizes as comments. */
export function fittedScenario({ scenario, workstations, submittedWork }: FitResult): string {
  const { rules = [], initialSubmissions, arrivals, ...settings } = scenario;
  const ruleOf = new Map(rules.map((rule) => [rule.selector?.workstation, rule]));
  const dispatches = workstations.reduce((count, sample) => count + sample.dispatches, 0);
  const fields = (object: object): string[] =>
    Object.entries(object).flatMap(([key, value]) => (value === undefined ? [] : field(key, value)));
  const paragraphs = [
    [
      `# Fitted to ${counted(dispatches, "recorded dispatch", "recorded dispatches")}. A weight is how often its outcome was seen.`,
      ...fields(settings),
    ],
    [
      rules.length > 0 ? "rules:" : "rules: []",
      ...indented(workstations.flatMap((sample) => ruleLines(sample, ruleOf.get(sample.name)))),
    ],
    submittedWork > 0 ? [`# ${submittedWork} Work, as submitted.`, ...fields({ initialSubmissions, arrivals })] : [],
  ];
  // Names also stand in comments, where a line break would start a line of YAML.
  const texts = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.map(safeText).join("\n"));
  return `${texts.join("\n\n")}\n`;
}
