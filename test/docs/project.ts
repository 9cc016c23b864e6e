// A reader's project, with the built package installed. `npm test` builds it first.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { runCommand } from "../support/command";
import { ROOT } from "./blocks";

export function project() {
  const cwd = mkdtempSync(join(tmpdir(), "factory-emulator-docs-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const bin = join(cwd, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(ROOT, join(cwd, "node_modules/factory-emulator"));
  symlinkSync(join(ROOT, "node_modules/rxjs"), join(cwd, "node_modules/rxjs"));
  symlinkSync(join(ROOT, "dist/cli/main.js"), join(bin, "factory-emulator"));
  cpSync(join(ROOT, "examples"), join(cwd, "examples"), { recursive: true });
  cpSync(join(ROOT, "examples/newsroom/factory.yaml"), join(cwd, "factory/factory.yaml"));
  cpSync(join(ROOT, "examples/newsroom/scenario.yaml"), join(cwd, "week.yaml"));
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');

  // npx would only find the command there, and takes longer to do so than most examples take to run.
  writeFileSync(join(bin, "npx"), '#!/bin/sh\nexec "$(dirname "$0")/$@"\n', { mode: 0o755 });

  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, npm_config_offline: "true" };
  return {
    command(...args: string[]) {
      const { code, ...output } = runCommand(cwd, args);
      return { status: code, ...output };
    },
    save: (name: string, text: string) => writeFileSync(join(cwd, name), text),
    spawn: (program: string, ...args: string[]) => spawnSync(program, args, { cwd, env, encoding: "utf8" }),
  };
}
