import { type Issue, isObject, type JsonObject, readJson, underPath } from "../common";
import { type Model, readSubmission, type Submission, type SubmissionReading, type Verdict } from "../model";
import type { CommandResult, Control, Decision, MoveRequest, Resize } from "./command";

interface RequestFields {
  submit: { reading: SubmissionReading<Submission>; args?: unknown };
  move: MoveRequest;
  decide: Decision;
  control: Control;
  resize: Resize;
  replace: { factory: unknown; scenario: unknown };
  /** Ends a dispatch of a run with a `host`. No user's command reads as this. */
  answer: { dispatch: number; verdict: Verdict };
  refuse: { issues: readonly Issue[] };
}

/** A host's command, detached from the host's objects. What it names is checked when it applies. */
export type Request<Type extends keyof RequestFields = keyof RequestFields> = {
  [T in Type]: { readonly type: T } & Readonly<RequestFields[T]>;
}[Type];

export type RequestResult = Pick<CommandResult, "workIds" | "refused">;

export const RUN_ENDED: Issue = Object.freeze({
  code: "run_ended",
  path: Object.freeze([]),
  message: "The run has reached its until.",
});

export function refusal(path: string, message: string, code = "invalid_command"): Request<"refuse"> {
  return { type: "refuse", issues: [{ code, path: path ? [path] : [], message }] };
}

type Field = readonly [wanted: string, isValid: (value: unknown) => boolean];

const MOST_TEXT = 4_096;
const text = (wanted: string): Field => [wanted, (value) => typeof value === "string"];
const optional = ([wanted, isValid]: Field): Field => [wanted, (value) => value === undefined || isValid(value)];
const oneOf = (...words: string[]): Field => [
  `"${words.slice(0, -1).join('", "')}" or "${words.at(-1)}"`,
  (value) => words.includes(value as string),
];
const NOTE = optional([
  `text of at most ${MOST_TEXT} characters`,
  (value) => typeof value === "string" && value.length <= MOST_TEXT,
]);
const COUNT: Field = ["a whole number of at least 0", (value) => Number.isInteger(value) && isCount(value as number)];
const isCount = (value: number): boolean => value >= 0 && value < 1e15;

/** The commands that hold only plain values. */
const FIELDS = new Map<unknown, Record<string, Field>>([
  ["move", { workId: text("the id of a Work"), state: text("the name of a state") }],
  ["decide", { approvalId: text("the id of an approval"), result: oneOf("accepted", "rejected"), feedback: NOTE }],
  [
    "resize",
    {
      pool: text("the name of a pool"),
      capacity: COUNT,
      expectedRevision: optional(COUNT),
      changeId: [`text of 1 to ${MOST_TEXT} characters`, (value) => value !== "" && NOTE[1](value)],
      reason: NOTE,
    },
  ],
  [
    "control",
    {
      operation: oneOf("pause", "resume", "cancel", "terminate"),
      from: optional(oneOf("RUNNING", "PAUSED")),
      reason: NOTE,
    },
  ],
]);
const [ANY_TYPE] = oneOf("submit", "replace", ...(FIELDS.keys() as Iterable<string>));

function readSubmit({ submission, args }: JsonObject, { scenario }: Model): Request {
  const given = args === undefined ? undefined : readJson(args);
  if (given?.issue) return { type: "refuse", issues: underPath(["args"], [given.issue]) };
  return { type: "submit", reading: readSubmission(submission, scenario), args: given?.json };
}

function readReplace(command: JsonObject): Request {
  const factory = readJson(command.factory ?? null);
  const scenario = command.scenario === undefined ? undefined : readJson(command.scenario);
  if (factory.issue) return { type: "refuse", issues: underPath(["factory"], [factory.issue]) };
  if (scenario?.issue) return { type: "refuse", issues: underPath(["scenario"], [scenario.issue]) };
  return { type: "replace", factory: factory.json, scenario: scenario?.json };
}

export function readRequest(command: unknown, model: Model): Request {
  if (!isObject(command)) return refusal("", "A command must be an object.");
  const { type } = command;
  if (type === "submit") return readSubmit(command, model);
  if (type === "replace") return readReplace(command);
  const fields = Object.entries(FIELDS.get(type) ?? {});
  if (fields.length === 0) return refusal("type", `Must be ${ANY_TYPE}.`);
  const issues = fields.flatMap(([key, [wanted, isValid]]) =>
    isValid(command[key]) ? [] : refusal(key, `Must be ${wanted}.`).issues,
  );
  if (issues.length > 0) return { type: "refuse", issues };
  return { type, ...Object.fromEntries(fields.map(([key]) => [key, command[key]])) } as Request;
}
