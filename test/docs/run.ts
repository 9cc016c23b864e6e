import { transformSync } from "esbuild";
import { expect } from "vitest";
import { parse } from "yaml";
import scenarioSchema from "../../schema/scenario.v2.schema.json";
import { type Example, examplesIn } from "./blocks";
import { project } from "./project";

export interface Runnable extends Omit<Example, "language"> {
  kind: string;
  /** For a scenario: the latest Factory on its page. */
  factory?: string;
}

function kindOf(language: string, code: string) {
  if (language !== "yaml") return language;
  const keys = Object.keys(parse(code));
  if (keys.includes("workstations")) return "factory";
  return keys.some((key) => key in scenarioSchema.properties) ? "scenario" : undefined;
}

export function runnableIn(text: string): Runnable[] {
  let factory: string | undefined;
  return examplesIn(text).flatMap(({ language, ...example }) => {
    const kind = kindOf(language, example.code);
    if (kind === "factory") factory = example.code;
    return kind ? [{ kind, ...example, factory: kind === "scenario" ? factory : undefined }] : [];
  });
}

export function run({ kind, code, factory }: Runnable) {
  const { save, spawn, command } = project();
  if (kind === "sh") return spawn("sh", "-ec", code);
  if (kind === "js" || kind === "ts") {
    save("example.js", kind === "ts" ? transformSync(code, { loader: "ts" }).code : code);
    return spawn(process.execPath, "example.js");
  }
  if (kind === "factory") {
    save("factory/factory.yaml", code);
    return command("flatten", "factory");
  }
  if (factory) save("factory/factory.yaml", factory);
  save("scenario.yaml", code);
  return command("run", "factory", "--scenario", "scenario.yaml");
}

export function expectOutput(stdout: string, output: string | undefined) {
  if (output?.endsWith("\n...\n")) expect(stdout.slice(0, output.length - 4)).toBe(output.slice(0, -4));
  else if (output !== undefined) expect(stdout).toBe(output);
}
