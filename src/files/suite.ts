import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { compareText, quote } from "../common";
import { hasNet, readFactory } from "./factory-file";
import { type LoadedInputs, readRunInputs } from "./inputs";
import { describeProblem, Findings, fileProblem, InputError, type Problem } from "./problem";
import { reading } from "./read-text";
import { identityOf, readScenario, type ScenarioFile } from "./scenario-file";
import { settingsOf } from "./settings";

const SCENARIO_FILE = /\.(jsonc?|ya?ml)$/i;
const LEFT_OUT = /^(\.|node_modules$)/;

/** A Factory's scenarios, all read and checked. */
export interface Suite {
  readonly tests: readonly { readonly file: string; readonly inputs: LoadedInputs }[];
  readonly warnings: readonly Problem[];
}

interface Listed {
  readonly file: string;
  /** It was given by name, and not just found in a folder. */
  readonly isNamed: boolean;
}

/** Links to folders are not followed, since they may lead round in a circle. */
async function filesUnder(folder: string): Promise<string[]> {
  const entries = await reading(folder, () => readdir(folder, { withFileTypes: true }));
  const files: string[] = [];
  for (const entry of entries.filter(({ name }) => !LEFT_OUT.test(name)).sort((a, b) => compareText(a.name, b.name))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(await filesUnder(path)));
    else if (SCENARIO_FILE.test(entry.name)) files.push(path);
  }
  return files;
}

async function list(path: string): Promise<Listed[]> {
  if (!(await reading(path, () => stat(path))).isDirectory()) return [{ file: path, isNamed: true }];
  return (await filesUnder(path)).map((file) => ({ file, isNamed: false }));
}

/** A scenario that has a Factory's field by mistake must be refused, and not passed over. */
function isFactory({ value, bases }: ScenarioFile): boolean {
  return hasNet(value) && bases.length === 0 && value.expect === undefined;
}

/** Each file once. A folder may also hold Factories, and bases that expect nothing: those are no tests. */
async function readTests(paths: readonly string[], findings: Findings): Promise<(Listed & ScenarioFile)[]> {
  const read = new Map<string, Listed & ScenarioFile>();
  for (const path of paths) {
    const tests = await findings.attempt(async () => {
      let count = 0;
      for (const listed of await list(path)) {
        const scenario = await findings.attempt(() => readScenario(listed.file));
        if (scenario && !listed.isNamed && isFactory(scenario)) continue;
        count++;
        const identity = await identityOf(listed.file);
        if (scenario && !read.get(identity)?.isNamed) read.set(identity, { ...listed, ...scenario });
      }
      return count;
    });
    if (tests !== 0) continue;
    const message = `There is no scenario in ${quote(path)}. Scenarios end in .yaml, .yml, .json or .jsonc.`;
    findings.refuse([fileProblem(path, "no_scenario", message)]);
  }
  const bases = new Set([...read.values()].flatMap((scenario) => scenario.bases));
  return [...read].flatMap(([identity, test]) =>
    test.isNamed || test.value.expect !== undefined || !bases.has(identity) ? [test] : [],
  );
}

/** What is wrong in a shared base is said once. */
function distinct(problems: readonly Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()];
}

/** Reads scenario files, and folders of them. Throws one `InputError` with every problem of every file. */
export async function loadSuite(factory: string, paths: readonly string[]): Promise<Suite> {
  const findings = new Findings();
  const source = await readFactory(factory, findings);
  const tests: Suite["tests"][number][] = [];
  for (const scenario of await readTests(paths, findings)) {
    const own = new Findings();
    const inputs = await readRunInputs(source, settingsOf(scenario, {}, source?.factory), {}, own);
    if (inputs) tests.push({ file: scenario.file, inputs });
    findings.refuse(own.problems);
    findings.warn(own.warnings);
  }
  const warnings = distinct(findings.warnings);
  if (findings.problems.length > 0) throw new InputError(distinct(findings.problems), warnings);
  return { tests, warnings };
}
