import { safeJson } from "../terminal/safe-text";

const BARE = /^\p{L}[\p{L}\p{N}_./-]*$/u;
const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;

/** A user's name as a YAML value that reads back the same and is safe to show. JSON's strings are YAML's too. */
export function scalar(text: string): string {
  return BARE.test(text) && !KEYWORD.test(text) ? text : safeJson(JSON.stringify(text));
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => (line === "" ? line : `  ${line}`));
}

/** Deleting the `# ` of each line gives `lines` back. */
export function commentedOut(lines: readonly string[]): string[] {
  return lines.map((line) => `# ${line}`);
}
