/** Keys and indexes from the root of an input to one of its values. */
export type Path = readonly (string | number)[];

/** One problem with an input. */
export interface Issue<Code extends string = string> {
  readonly code: Code;
  readonly path: Path;
  readonly message: string;
}

const ISSUES_IN_A_MESSAGE = 20;

export function pathText(path: Path): string {
  return path.map((key, index) => (typeof key === "number" ? `[${key}]` : index > 0 ? `.${key}` : key)).join("");
}

/** A heading and one line per issue, for an error's message. */
export function describeIssues(heading: string, issues: readonly Issue[]): string {
  const lines = issues
    .slice(0, ISSUES_IN_A_MESSAGE)
    .map(({ path, message }) => `  ${path.length > 0 ? `${pathText(path)}: ` : ""}${message}`);
  if (issues.length > lines.length) lines.push(`  and ${issues.length - lines.length} more`);
  return [heading, ...lines].join("\n");
}

export function underPath<T extends Issue>(prefix: Path, issues: readonly T[]): T[] {
  return issues.map((issue) => ({ ...issue, path: [...prefix, ...issue.path] }));
}

/** A user's text as it stands in a message: quoted, escaped and short. */
export function quote(text: unknown): string {
  const shown = typeof text === "string" ? JSON.stringify(text) : String(JSON.stringify(text));
  return shown.length > 140 ? `${shown.slice(0, 136)}..."` : shown;
}
