import {
  camelCase,
  getOwn,
  type Issue,
  isObject,
  type JsonObject,
  type Path,
  plainWord,
  quote,
  suggestion,
} from "../common";
import { readObject } from "./document";
import { type Findings, InputError, type Traced, traceIssues } from "./problem";
import { textFields } from "./text-fields";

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

type Report = (code: string, path: Path, message: string) => void;

/** Checks a value, and gives its canonical form. */
type Field = (value: unknown, path: Path, report: Report) => unknown;

const INVALID = "invalid_mock";
const UNSUPPORTED = "unsupported_mock";

function fitting(expected: string, fits: (value: unknown) => boolean): Field {
  return (value, path, report) => {
    if (!fits(value)) report(INVALID, path, `Expected ${expected}, but found ${quote(value)}.`);
    return value;
  };
}

const text = fitting("text", (value) => typeof value === "string");
const count = fitting("a whole number", (value) => Number.isInteger(value) && Number(value) >= 0);
const exitCode = fitting("1 to 255", (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= 255);
const ignored: Field = () => undefined;

function choice(emulated: readonly string[], refused: string, why: string): Field {
  return (value, path, report) => {
    const word = typeof value === "string" ? plainWord(value).toLowerCase() : "";
    if (word === refused) report(UNSUPPORTED, path, `${quote(refused)} ${why}`);
    else if (!emulated.includes(word))
      report(INVALID, path, `${quote(value)} is unknown.${suggestion(value, emulated)}`);
    return word;
  };
}

function list(item: Field): Field {
  return (value, path, report) =>
    (Array.isArray(value) ? value : [value]).map((entry, index) => item(entry, [...path, index], report));
}

/** Filled as the objects below are declared. */
const TEXT_NAMES: string[] = [];

function object(fields: Readonly<Record<string, Field>>, required?: string): Field {
  TEXT_NAMES.push(...Object.keys(fields).filter((name) => fields[name] === text));
  return (value, path, report) => {
    if (!isObject(value)) return fitting("an object", isObject)(value, path, report);
    const canonical: JsonObject = {};
    for (const [key, item] of Object.entries(value)) {
      const name = camelCase(key);
      const field = getOwn(fields, name);
      const here = [...path, key];
      if (!field) report(INVALID, here, `Unknown field ${quote(key)}.${suggestion(key, Object.keys(fields))}`);
      else if (Object.hasOwn(canonical, name))
        report("duplicate_key", here, `${quote(name)} is given in two spellings.`);
      // The hosted runtime reads both as a field that was left out.
      else if (item !== null && item !== "") canonical[name] = field(item, here, report);
    }
    if (required && !Object.hasOwn(canonical, required))
      report(INVALID, [...path, required], "This field is required.");
    return canonical;
  };
}

const selector = object({
  workType: text,
  state: text,
  workId: text,
  traceId: text,
  inputName: text,
  channel: text,
  payloadHash: text,
});

const entry = object(
  {
    id: text,
    workerName: text,
    workstationName: text,
    workInputs: list(selector),
    runType: choice(
      ["accept", "reject"],
      "script",
      "would run a command, which the emulator never does. Write its result as a scenario rule.",
    ),
    rejectConfig: object({ stdout: text, stderr: text, exitCode }),
    scriptConfig: ignored,
    usage: object({
      provider: text,
      model: text,
      inputTokens: count,
      outputTokens: count,
      cachedInputTokens: count,
      reasoningOutputTokens: count,
    }),
  },
  "runType",
);

const mockFile = object({
  $schema: ignored,
  unmatchedDispatchPolicy: choice(
    ["accept"],
    "passthrough",
    'would run the real worker, which the emulator never does. Use "accept".',
  ),
  mockWorkers: list(entry),
});

/** The entries of a mock file; undefined once its problems are noted. */
export function readMockFile(file: string, findings: Findings): Promise<Traced<MockWorker[]> | undefined> {
  return findings.attempt(async () => {
    const { value, locate } = await readObject(file, "A mock file", textFields(...TEXT_NAMES));
    const issues: Issue[] = [];
    const checked = mockFile(value, [], (code, path, message) => issues.push({ code, path, message }));
    if (issues.length > 0) throw new InputError(traceIssues(issues, locate));
    const { mockWorkers = [] } = checked as { mockWorkers?: MockWorker[] };
    return { value: mockWorkers, locate: (path) => locate(["mockWorkers", ...path]) };
  });
}
