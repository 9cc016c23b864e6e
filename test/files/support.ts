import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { onTestFinished } from "vitest";
import { InputError } from "../../src/entries/node";
import { type InputOptions, loadInputs } from "../../src/files/inputs";
import { describeProblem, type Problem } from "../../src/files/problem";

export type Files = Record<string, string | Buffer | object>;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A folder that lasts for one test. Its path has a space in it. */
export function folderWith(files: Files = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "factory files-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** Problems as a user reads them, without the scratch folder. */
export function lines(problems: readonly Problem[]): string[] {
  const scratch = new RegExp(`${tmpdir()}${sep}factory files-\\w+${sep}?`, "g");
  return problems.map((problem) => describeProblem(problem).replace(scratch, ""));
}

export async function refusal(loading: Promise<unknown>): Promise<string[]> {
  const error = await loading.then(
    () => new Error("The input was accepted."),
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof InputError)) throw error;
  return lines(error.problems);
}

export const route = (state: string, workType = "task") => ({ workType, state });

export const STATES = [
  { name: "new", type: "INITIAL" },
  { name: "written", type: "PROCESSING" },
  { name: "complete", type: "TERMINAL" },
  { name: "failed", type: "FAILED" },
];
export const WRITE = { name: "write", worker: "writer", inputs: [route("new")], outputs: [route("written")] };
export const REVIEW = { name: "review", worker: "reviewer", inputs: [route("written")], outputs: [route("complete")] };

export const FACTORY = {
  name: "press",
  workTypes: [{ name: "task", states: STATES }],
  resources: [{ name: "desk", capacity: 2 }],
  workers: [{ name: "writer" }, { name: "reviewer" }],
  workstations: [WRITE, REVIEW],
};

export function batch(requestId: string | undefined, ...names: string[]) {
  return { requestId, type: "FACTORY_REQUEST_BATCH", works: names.map((name) => ({ name, workTypeName: "task" })) };
}

/** `loadInputs` on a folder that holds `FACTORY` and `files`, which the options name. */
export function load(files: Files, options: Omit<InputOptions, "factory"> = {}) {
  const folder = folderWith({ "factory.json": FACTORY, ...files });
  return loadInputs({
    ...options,
    factory: folder,
    scenario: options.scenario && join(folder, options.scenario),
    mockWorkers: options.mockWorkers && join(folder, options.mockWorkers),
    work: options.work?.map((name) => join(folder, name)),
  });
}
