import { spawnSync } from "node:child_process";

const LONGEST_COMMAND_MS = 600_000;

/** A command's standard output. If it fails, the error holds all that it printed. */
export function run(cwd, command, ...args) {
  const options = { cwd, encoding: "utf8", timeout: LONGEST_COMMAND_MS, maxBuffer: 2 ** 28 };
  const { status, error, stdout, stderr } = spawnSync(command, args, options);
  if (status === 0) return stdout;
  throw new Error([`${command} ${args.join(" ")}: ${error?.message ?? `exit ${status}`}`, stdout, stderr].join("\n"));
}

export function failIfAny(problems) {
  if (problems.length > 0) throw new Error(problems.join("\n"));
}
