import { validateEnding, validateEvent, validateHeader, validatePayloads } from "../../schema/generated/recording.js";
import { type Issue, isObject, type Path, quote, underPath, violationsOf } from "../common";
import { readFactory, readStartAt } from "../model";
import { carriesFactory } from "./echoed-factory";

type FormatIssue = Issue<"invalid_recording">;

const PAYLOAD_TIMES = new Map<unknown, string>([
  ["RUN_REQUEST", "recordedAt"],
  ["SESSION_STARTED", "startedAt"],
  ["SESSION_COMPLETED", "completedAt"],
]);

function formatIssue({ path, message }: Omit<Issue, "code">): FormatIssue {
  return { code: "invalid_recording", path, message };
}

function timeIssues(holder: unknown, key: string | undefined, path: Path): FormatIssue[] {
  const time = key && isObject(holder) && holder[key];
  if (!key || typeof time !== "string" || readStartAt(time) !== "invalid") return [];
  const message = `Expected a time such as 2030-01-02T03:04:05Z, but found ${quote(time)}.`;
  return [formatIssue({ path: [...path, key], message })];
}

/** Any spelling will do, and the Factory need not be one that the emulator can run. */
function factoryIssues(holder: unknown): FormatIssue[] {
  if (!isObject(holder) || holder.factory === undefined) return [];
  const { shaped, issues } = readFactory(holder.factory);
  return shaped ? [] : underPath(["factory"], issues.map(formatIssue));
}

/** How a recording's fields, its events aside, break the format. */
export function headerIssues(header: unknown): FormatIssue[] {
  return [...violationsOf(validateHeader, header).map(formatIssue), ...factoryIssues(header)];
}

/** How a recording's `emulator` field, if it has one, breaks the format. */
export function endingIssues(header: unknown): FormatIssue[] {
  return violationsOf(validateEnding, header).map(formatIssue);
}

/** How one event breaks the format. Unknown keys and unknown event types do not. */
export function eventIssues(event: unknown): FormatIssue[] {
  const issues = violationsOf(validateEvent, event).map(formatIssue);
  if (!isObject(event)) return issues;
  const { type, context, payload } = event;
  issues.push(...timeIssues(context, "eventTime", ["context"]));
  if (typeof type !== "string" || !isObject(payload)) return issues;
  for (const { path, message } of violationsOf(validatePayloads, { [type]: payload }))
    issues.push(formatIssue({ path: ["payload", ...path.slice(1)], message }));
  issues.push(...timeIssues(payload, PAYLOAD_TIMES.get(type), ["payload"]));
  return carriesFactory(type) ? issues.concat(underPath(["payload"], factoryIssues(payload))) : issues;
}
