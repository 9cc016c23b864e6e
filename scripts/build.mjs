// Builds dist as tsup.config.ts says. --no-types skips the declarations, which take most of the time.
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "tsup";
import "./generate-validators.mjs";
import { buildPages } from "./build-pages.mjs";

function writeTimes(folder) {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true }).map((name) => join(folder, name)) : [];
  const stats = paths.map((path) => [path, statSync(path, { throwIfNoEntry: false })]);
  return new Map(stats.filter(([, stat]) => stat?.isFile()).map(([path, stat]) => [path, stat.mtimeMs]));
}

const skipsTypes = parseArgs({ options: { "no-types": { type: "boolean" } } }).values["no-types"];
const before = writeTimes("dist");

// Silent but for errors, since `npm pack --json` shares its standard output with this script.
await Promise.all([build({ silent: true, ...(skipsTypes && { dts: false }) }), buildPages()]);

// Old chunks go last, so that whatever is using dist never finds it empty.
for (const [path, writtenMs] of writeTimes("dist")) {
  const isLeftOver = before.get(path) === writtenMs && !(skipsTypes && path.endsWith(".d.ts"));
  if (isLeftOver) rmSync(path, { force: true });
}
