// Builds the release from git, with its own dependencies, so that it can be timed in the same run as the change.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const RELEASE = "5c34ecd";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** The release's folder. It is built on first use, and then kept. */
export function builtRelease() {
  const folder = join(ROOT, "bench/.release", RELEASE);
  const stamp = join(folder, "built");
  if (existsSync(stamp)) return folder;
  console.error(`Building the release, ${RELEASE}, in ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });
  run(ROOT, "git", "archive", "--output", join(folder, "source.tar"), RELEASE);
  run(folder, "tar", "-xf", "source.tar");
  run(folder, "npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund");
  run(folder, "npm", "run", "build:fast");
  writeFileSync(stamp, "");
  return folder;
}
