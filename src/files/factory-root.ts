import { stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { quote } from "../common";
import { Folder } from "./folder";
import { fileProblem, InputError } from "./problem";
import { reading } from "./read-text";

const ROOT_FILES = ["factory.json", "factory.yaml", "factory.yml"];
const SCRIPT_FILE = /\.[cm]?js$/i;

interface FactoryRoot {
  readonly file: string;
  /** Absent for a pipe, which has nothing beside it. */
  readonly folder?: Folder;
}

function rootFileIn(folder: Folder): string {
  const roots = folder.matching(...ROOT_FILES);
  if (roots.length > 1) {
    const message = `It holds ${roots.map(quote).join(" and ")}. Keep one root file, or name the one to read.`;
    throw new InputError([fileProblem(folder.path, "several_roots", message)]);
  }
  const root = roots[0] ?? folder.fixed("factory.js");
  if (root !== undefined) return join(folder.path, root);
  const nested = folder.names.includes("factory") ? ` Did you mean ${quote(join(folder.path, "factory"))}?` : "";
  throw new InputError([
    fileProblem(folder.path, "missing_root", `It holds none of ${ROOT_FILES.join(", ")}.${nested}`),
  ]);
}

/** The root file that a user's path stands for, and the folder around it. */
export async function findRoot(path: string): Promise<FactoryRoot> {
  const stats = await reading(path, () => stat(path));
  if (!stats.isDirectory() && !stats.isFile()) return { file: path };
  const folder = await Folder.open(stats.isDirectory() ? path : dirname(path));
  const file = stats.isDirectory() ? rootFileIn(folder) : path;
  if (!SCRIPT_FILE.test(file)) return { file, folder };
  const message = "This is a JavaScript orchestrator, which has no net to emulate. Only Petri Factories can run.";
  throw new InputError([fileProblem(file, "unsupported_orchestrator", message)]);
}
