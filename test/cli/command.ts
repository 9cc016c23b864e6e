import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { MAIN, type Result, runCommand } from "../support/command";

export { MAIN, type Result };

/** A folder of files to run the command in, removed after the test. Values that are not text are saved as JSON. */
export function workspace(files: Record<string, unknown> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "factory-emulator-cli-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const save = (name: string, content: unknown): void => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
  };
  for (const [name, content] of Object.entries(files)) save(name, content);

  function spawn(program: string, args: string[]): Result {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: 1 << 28 });
    return { code: status, stdout, stderr };
  }

  return {
    cwd,
    save,
    read: (name: string): string => readFileSync(join(cwd, name), "utf8"),
    list: (): string[] => readdirSync(cwd).sort(),
    command: (...args: string[]): Result => runCommand(cwd, args),
    /** In `script`, `emulator` is the command, as a process of its own. */
    shell: (script: string): Result =>
      spawn("sh", [
        "-c",
        `node="$0" main="$1"; emulator() { "$node" "$main" "$@"; }; ${script}`,
        process.execPath,
        MAIN,
      ]),
  };
}
