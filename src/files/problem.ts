import { type Issue, type Path, pathText } from "../common";
import type { Origin } from "../model";

/** One thing wrong with an input, and where it was written. */
export interface Problem extends Origin {
  code: string;
  message: string;
}

/** Traces a path in a checked value back to where it was written. */
export type Locate = (path: Path) => Origin;

/** A value, and the way back to its source. */
export interface Traced<Value = unknown> {
  readonly value: Value;
  readonly locate: Locate;
}

const PROBLEMS_IN_A_MESSAGE = 50;
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** `file:line:column path: message`, on one line that is safe for a terminal. */
export function describeProblem({ file, line, column, path, message }: Problem): string {
  const position = [file, line, column].filter((part) => part !== undefined).join(":");
  const where = [position, pathText(path)].filter((part) => part !== "").join(" ");
  return (where === "" ? message : `${where}: ${message}`).replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Every problem found in the files and flags of a run. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(
    readonly problems: readonly Problem[],
    /** What else was noticed on the way; a misspelled key here often explains a problem. */
    readonly warnings: readonly Problem[] = [],
  ) {
    const lines = problems.slice(0, PROBLEMS_IN_A_MESSAGE).map(describeProblem);
    if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
    super(lines.join("\n"));
  }
}

/** A problem with a file as a whole. */
export function fileProblem(file: string, code: string, message: string): Problem {
  return { file, path: [], code, message };
}

/** The value found at `prefix`, traced on its own. */
export function part<Value>(locate: Locate, prefix: Path, value: Value): Traced<Value> {
  return { value, locate: (path) => locate([...prefix, ...path]) };
}

export function traceIssues(issues: readonly Issue[], locate: Locate): Problem[] {
  return issues.map(({ code, path, message }) => ({ ...locate(path), code, message }));
}

/** Collects what is wrong across several files, so that one bad file does not hide the next. */
export class Findings {
  readonly problems: Problem[] = [];
  readonly warnings: Problem[] = [];

  refuse(problems: readonly Problem[]): void {
    for (const problem of problems) this.problems.push(problem);
  }

  warn(warnings: readonly Problem[]): void {
    for (const warning of warnings) this.warnings.push(warning);
  }

  /** The result of `read`, or undefined once its problems are noted. */
  async attempt<T>(read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.refuse(error.problems);
      return undefined;
    }
  }

  /** `result`, provided that nothing was refused on the way to it. */
  settle<T>(result: T | undefined): T {
    if (result === undefined || this.problems.length > 0) throw new InputError(this.problems, this.warnings);
    return result;
  }
}
