import { validateMockWorkers } from "../../schema/generated/mock-workers.js";
import schema from "../../schema/internal/mock-workers.schema.json";
import { camelCase, type Issue, isObject, type Path, plainWord, quote, violationsOf } from "../common";
import { readObject } from "./document";
import { type Findings, InputError, type Traced, traceIssues } from "./problem";
import { declaredIn } from "./text-fields";

export type MockInput = Partial<
  Record<"workType" | "state" | "workId" | "traceId" | "inputName" | "channel" | "payloadHash", string>
>;

/** An entry of the hosted runtime's `--with-mock-workers` file, as far as it can be emulated. */
export interface MockWorker {
  workerName?: string;
  workstationName?: string;
  workInputs?: MockInput[];
  runType: "accept" | "reject";
  rejectConfig?: { stdout?: string; stderr?: string; exitCode?: number };
  usage?: { inputTokens?: number; outputTokens?: number };
}

/** The fields that take a word, each with the one that hosted has beyond ours. */
const WORDS = new Map<unknown, readonly [word: string, why: string]>([
  ["runType", ["script", "would run a command, which the emulator never does. Write its result as a scenario rule."]],
  [
    "unmatchedDispatchPolicy",
    ["passthrough", 'would run the real worker, which the emulator never does. Use "accept".'],
  ],
]);

/** In the spelling that the schema has. */
function canonical(value: unknown, path: Path, issues: Issue[]): unknown {
  const name = path.at(-1);
  // The hosted runtime reads both as a field that was left out.
  if (value === null || value === "" || name === "scriptConfig") return undefined;
  if (name === "mockWorkers" || name === "workInputs")
    return [value].flat().map((item, index) => canonical(item, [...path, index], issues) ?? item);
  const [refused, why] = WORDS.get(name) ?? [];
  if (refused && typeof value === "string") {
    const word = plainWord(value).toLowerCase();
    if (word !== refused) return word;
    issues.push({ code: "unsupported_mock", path, message: `${quote(word)} ${why}` });
    return "accept";
  }
  if (!isObject(value)) return value;
  const fields = new Map<string, unknown>();
  for (const [key, item] of Object.entries(value)) {
    const field = camelCase(key);
    if (fields.get(field) === undefined) fields.set(field, canonical(item, [...path, field], issues));
    else
      issues.push({
        code: "duplicate_key",
        path: [...path, key],
        message: `${quote(field)} is given in two spellings.`,
      });
  }
  return Object.fromEntries(fields);
}

/** The entries of a mock file; undefined once its problems are noted. */
export function readMockFile(file: string, findings: Findings): Promise<Traced<MockWorker[]> | undefined> {
  return findings.attempt(async () => {
    const { value, locate } = await readObject(file, "A mock file", new Map(declaredIn(schema)));
    const issues: Issue[] = [];
    const checked = canonical(value, [], issues);
    for (const { path, message } of violationsOf(validateMockWorkers, checked))
      issues.push({ code: "invalid_mock", path, message });
    if (issues.length > 0) throw new InputError(traceIssues(issues, locate));
    // This drops the fields that were left out.
    const { mockWorkers = [] } = JSON.parse(JSON.stringify(checked)) as { mockWorkers?: MockWorker[] };
    return { value: mockWorkers, locate: (path) => locate(["mockWorkers", ...path]) };
  });
}
