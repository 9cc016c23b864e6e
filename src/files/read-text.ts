import { open } from "node:fs/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { MAX_FILE_BYTES, MIB } from "./limits";
import { fileProblem, InputError } from "./problem";
import { positionsIn } from "./syntax";
import { systemCause, systemCode } from "./system-error";

const ZERO_BYTE = "This is a zero byte: the file is not text, or is UTF-32, or UTF-16 without a byte-order mark.";

/** The result of `access`, or an `InputError` that says why the system refused it. */
export async function reading<T>(path: string, access: () => Promise<T>): Promise<T> {
  try {
    return await access();
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    throw new InputError([fileProblem(path, "unreadable_file", `It cannot be read: ${systemCause(error)}.`)]);
  }
}

async function readBytes(file: string, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): InputError =>
    new InputError([fileProblem(file, "file_too_large", `It is larger than the limit of ${maxBytes / MIB} MiB.`)]);
  const handle = await open(file);
  try {
    const stats = await handle.stat();
    if (stats.size > maxBytes) throw tooLarge();
    if (stats.isFile()) return await handle.readFile();
    // A pipe has no size until it ends, and may never end.
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of handle.createReadStream({ autoClose: false })) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge();
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    await handle.close();
  }
}

function encodingError(file: string, cause: string, text: string, offset: number): InputError {
  const problem = fileProblem(file, "invalid_encoding", `${cause} Save the file as UTF-8.`);
  return new InputError([{ ...problem, ...positionsIn(text)(offset) }]);
}

function decode(file: string, bytes: Buffer): string {
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const cause = `This is not valid ${encoding.toUpperCase()}: the file is cut short, or in another encoding, such as Windows-1252.`;
    const marred = new TextDecoder(encoding).decode(bytes);
    throw encodingError(file, cause, marred, marred.indexOf("\ufffd"));
  }
}

/** A file's text, in UTF-8 or as its byte-order mark says, with every line ending in `\n`. */
export async function readText(file: string, maxBytes: number = MAX_FILE_BYTES): Promise<string> {
  const bytes = await reading(file, () => readBytes(file, maxBytes));
  const text = decode(file, bytes).replace(/\r\n?/g, "\n");
  const zero = text.indexOf("\0");
  if (zero >= 0) throw encodingError(file, ZERO_BYTE, text, zero);
  return text;
}
