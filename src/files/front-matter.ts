import { isObject, type JsonObject } from "../common";
import { parseDocument } from "./document";
import { type Findings, fileProblem, InputError, type Traced } from "./problem";
import { readText } from "./read-text";
import { FACTORY_TEXT } from "./text-fields";

const OPENING = /^---[ \t]*(\n|$)/;
const CLOSING = /\n---[ \t]*(\n|$)/;

/** The settings at the top of an `AGENTS.md`. They are empty if the file is only a prompt. */
export async function readFrontMatter(file: string, findings: Findings): Promise<Traced<JsonObject>> {
  const text = await readText(file);
  const atStart = (code: string, message: string) => ({ ...fileProblem(file, code, message), line: 1, column: 1 });
  if (!OPENING.test(text)) {
    if (OPENING.test(text.trimStart())) {
      const message = 'Front matter counts only if "---" is the very first line, so this file is read as a prompt.';
      findings.warn([atStart("ignored_front_matter", message)]);
    }
    return { value: {}, locate: (path) => ({ file, path }) };
  }
  const end = text.search(CLOSING);
  if (end < 0) throw new InputError([atStart("invalid_front_matter", 'The front matter has no closing "---" line.')]);
  // To YAML the opening line is a document marker, so keeping it keeps the line numbers right.
  const { value = {}, locate } = await parseDocument(file, text.slice(0, end + 1), "yaml", FACTORY_TEXT);
  if (isObject(value)) return { value, locate };
  throw new InputError([atStart("invalid_front_matter", 'Front matter must be "key: value" lines.')]);
}
