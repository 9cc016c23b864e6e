import { extname } from "node:path";
import { isObject, type JsonObject, type Path, quote } from "../common";
import { authoredPath } from "../model";
import { parseJson } from "./json-text";
import { fileProblem, InputError, type Traced } from "./problem";
import { readText } from "./read-text";
import { type ParsedText, positionsIn, SyntaxFault } from "./syntax";
import type { TextFields } from "./text-fields";

export type Format = "json" | "yaml";

const FORMATS = new Map<string, Format>([
  [".json", "json"],
  [".jsonc", "json"],
  [".yaml", "yaml"],
  [".yml", "yaml"],
]);

export function formatOf(file: string, text: string): Format {
  return FORMATS.get(extname(file).toLowerCase()) ?? (/^\s*[{[/]/.test(text) ? "json" : "yaml");
}

async function parse(text: string, format: Format, fields: TextFields): Promise<ParsedText> {
  const start = text.search(/\S/);
  if (text.startsWith("```", start)) {
    throw new SyntaxFault("invalid_syntax", "This is a Markdown code fence. Remove it and the closing one.", start);
  }
  // Loading the YAML library is a large part of a short run.
  return format === "json" ? parseJson(text) : (await import("./yaml-text")).parseYaml(text, fields);
}

/** The value in `text`, which is all or the start of `file`; undefined if there is none. Throws an `InputError`. */
export async function parseDocument(
  file: string,
  text: string,
  format: Format,
  fields: TextFields = new Map(),
): Promise<Traced> {
  const positionOf = positionsIn(text);
  const problemAt = (offset: number, code: string, message: string) => ({
    ...fileProblem(file, code, message),
    ...positionOf(offset),
  });
  const { value, repeats, offsetOf } = await parse(text, format, fields).catch((error: unknown) => {
    throw error instanceof SyntaxFault ? new InputError([problemAt(error.offset, error.code, error.message)]) : error;
  });
  if (repeats.length > 0) {
    throw new InputError(
      repeats.map(({ key, offset }) =>
        problemAt(offset, "duplicate_key", `The key ${quote(key)} is repeated in one object. Keep one of them.`),
      ),
    );
  }
  return { value, locate: (path: Path) => ({ file, ...positionOf(offsetOf(authoredPath(value, path))), path }) };
}

/** A JSON or YAML file, however it was saved, as plain JSON. Throws an `InputError`. */
export async function readDocument(
  file: string,
  options: { maxBytes?: number; text?: string; fields?: TextFields } = {},
): Promise<Traced> {
  const text = options.text ?? (await readText(file, options.maxBytes));
  const document = await parseDocument(file, text, formatOf(file, text), options.fields);
  if (document.value === undefined) throw new InputError([fileProblem(file, "empty_file", "The file is empty.")]);
  return document;
}

/** `readDocument`, for a file that holds one object. `what` names it in a message: "A scenario". */
export async function readObject(
  file: string,
  what: string,
  fields: TextFields,
  text?: string,
): Promise<Traced<JsonObject>> {
  const { value, locate } = await readDocument(file, { text, fields });
  if (isObject(value)) return { value, locate };
  const message = `${what} must be an object with keys, but the file holds ${Array.isArray(value) ? "a list" : quote(value)}.`;
  throw new InputError([{ ...locate([]), code: "invalid_type", message }]);
}
