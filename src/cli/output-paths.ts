import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { quote } from "../common";
import type { InputOptions } from "../files";
import { UsageError } from "./exit";

/** The files of a Factory's folder that are read, relative to it. */
const FACTORY_FILE = /^(factory\.(json|ya?ml)|(workers|workstations)\/.+\/AGENTS\.md|inputs\/[^/]+\/[^/]+\/[^/]+)$/;

/** With the files that the scenario extends. */
export type InputFiles = InputOptions & { readonly bases?: readonly string[] };

export function isStandardOutput(path: string | undefined): boolean {
  return path === "-" || path === "/dev/stdout";
}

/** What cannot be looked at is reported later, by whoever opens it. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Equal for two paths to one regular file, whether or not it exists yet. Undefined for a device or a pipe. */
function identity(path: string): string | undefined {
  const stats = attempt(() => statSync(path, { bigint: true }));
  if (stats) return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  return attempt(() => join(realpathSync(dirname(path)), basename(path))) ?? resolve(path);
}

function isPartOfFactory(path: string, factory: string): boolean {
  const within = attempt(() => {
    const folder = statSync(factory).isDirectory() ? factory : dirname(factory);
    return relative(realpathSync(folder), realpathSync(path));
  });
  return within !== undefined && FACTORY_FILE.test(within.replaceAll(sep, "/"));
}

/** Refuses an output that would replace an input or another output. `outputs` maps each flag to its path. */
export function checkOutputPaths(outputs: Readonly<Record<string, string | undefined>>, inputs: InputFiles): void {
  const { factory, scenario, bases = [], work = [], mockWorkers } = inputs;
  const inputFiles = [factory, scenario, ...bases, ...work, mockWorkers].flatMap((path) =>
    path ? (identity(path) ?? []) : [],
  );
  const flagsByFile = new Map<string, string>();
  for (const [flag, path] of Object.entries(outputs)) {
    const file = isStandardOutput(path) ? "-" : path && identity(path);
    if (!path || !file) continue;
    if (inputFiles.includes(file) || isPartOfFactory(path, factory)) {
      throw new UsageError(`${flag} ${quote(path)} would overwrite one of the inputs. Choose another file.`);
    }
    const other = flagsByFile.get(file);
    if (other) throw new UsageError(`${other} and ${flag} both write to ${quote(path)}. Give each its own file.`);
    flagsByFile.set(file, flag);
  }
}
