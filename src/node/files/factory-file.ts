import { basename, dirname, resolve } from "node:path";
import type { FactoryDefinition } from "../../factory/definition";
import { checkFactory } from "../../factory/parse";
import { readObject } from "./document";
import { findRoot } from "./factory-root";
import type { Folder } from "./folder";
import { Findings, type Problem, traceIssues } from "./problem";
import { joinSplitLayout, undefinedWorkers } from "./split-layout";

export interface FactorySource {
  readonly factory: FactoryDefinition;
  readonly folder: Folder | undefined;
}

export interface LoadFactoryOptions {
  onWarning?: (warning: Problem) => void;
}

function folderName(file: string): string {
  return basename(dirname(resolve(file))).normalize("NFC") || "factory";
}

/** The checked Factory at `path`; undefined once its problems are noted. */
export function readFactory(path: string, findings: Findings): Promise<FactorySource | undefined> {
  return findings.attempt(async () => {
    const { file, folder } = await findRoot(path);
    const problemsBefore = findings.problems.length;
    const { value, locate, isUnread } = await joinSplitLayout(await readObject(file, "A Factory"), folder, findings);
    const { factory, issues, warnings } = checkFactory({ ...value, name: value.name ?? folderName(file) });
    const news = issues.filter((issue) => !isUnread(issue.path));
    findings.refuse(traceIssues(news, locate));
    findings.warn(traceIssues(warnings, locate));
    if (!factory || findings.problems.length > problemsBefore) return undefined;
    findings.warn(traceIssues(undefinedWorkers(factory.workers ?? []), locate));
    return { factory, folder };
  });
}

/**
 * Reads a Factory from a JSON or YAML file, or from its folder, into its canonical form as plain JSON.
 * @throws InputError with every problem, each at its file, line and column.
 */
export async function loadFactory(path: string, options: LoadFactoryOptions = {}): Promise<FactoryDefinition> {
  const findings = new Findings();
  const source = await readFactory(path, findings);
  for (const warning of findings.warnings) options.onWarning?.(warning);
  return findings.settle(source).factory;
}
