import { isObject, type JsonObject } from "../common";
import { parseDocument } from "./document";
import { type Findings, fileProblem, InputError, type Traced } from "./problem";
import { FACTORY_TEXT } from "./text-fields";

const OPENING = /^---[ \t]*(\n|$)/;
const CLOSING = /(?<=[\r\n])---[ \t]*([\r\n]|$)/;

/** Where the closing line starts; -1 if there is none. */
export function frontMatterEnd(text: string): number {
  return text.search(CLOSING);
}

/** The settings at the top of an `AGENTS.md`. They are empty if the file is only a prompt. */
export async function readFrontMatter(file: string, text: string, findings: Findings): Promise<Traced<JsonObject>> {
  const atStart = (code: string, message: string) => ({ ...fileProblem(file, code, message), line: 1, column: 1 });
  if (!OPENING.test(text)) {
    if (OPENING.test(text.trimStart())) {
      const message = 'Front matter counts only if "---" is the very first line, so this file is read as a prompt.';
      findings.warn([atStart("ignored_front_matter", message)]);
    }
    return { value: {}, locate: (path) => ({ file, path }) };
  }
  const end = frontMatterEnd(text);
  if (end < 0) throw new InputError([atStart("invalid_front_matter", 'The front matter has no closing "---" line.')]);
  // To YAML the opening line is a document marker, so keeping it keeps the line numbers right.
  const { value = {}, locate } = await parseDocument(file, text.slice(0, end), "yaml", FACTORY_TEXT);
  if (isObject(value)) return { value, locate };
  throw new InputError([atStart("invalid_front_matter", 'Front matter must be "key: value" lines.')]);
}
