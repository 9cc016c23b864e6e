import { isUtf8 } from "node:buffer";
import { open } from "node:fs/promises";
import { MAX_FILE_BYTES, MIB } from "./limits";
import { positionsIn } from "./lines";
import { fileProblem, InputError } from "./problem";
import { systemCause, systemCode } from "./system-error";

type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "utf-32";

const MARKS: readonly (readonly [hex: string, Encoding])[] = [
  ["fffe0000", "utf-32"],
  ["0000feff", "utf-32"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
];
const SNIFFED_BYTES = 4096;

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

/** Without a mark, UTF-16 shows in the zero half of its ASCII characters, which all our formats have. */
function detectEncoding(bytes: Buffer): Encoding {
  const start = bytes.toString("hex", 0, 4);
  const marked = MARKS.find(([hex]) => start.startsWith(hex));
  if (marked) return marked[1];
  const sample = bytes.subarray(0, SNIFFED_BYTES);
  const evenZeros = sample.filter((byte, index) => byte === 0 && index % 2 === 0).length;
  const oddZeros = sample.filter((byte, index) => byte === 0 && index % 2 === 1).length;
  if (Math.abs(evenZeros - oddZeros) * 64 <= sample.length || evenZeros + oddZeros < 2) return "utf-8";
  if (Math.min(evenZeros, oddZeros) * 4 >= sample.length) return "utf-32";
  return oddZeros > evenZeros ? "utf-16le" : "utf-16be";
}

function encodingError(file: string, cause: string, textBefore?: string): InputError {
  const problem = fileProblem(file, "invalid_encoding", `${cause} Save the file as UTF-8.`);
  const position = textBefore === undefined ? undefined : positionsIn(textBefore)(textBefore.length);
  return new InputError([{ ...problem, ...position }]);
}

function decodeUtf8(file: string, bytes: Buffer): string {
  const text = bytes.toString("utf8");
  if (isUtf8(bytes)) return text;
  const mended = Buffer.from(text);
  const differs = bytes.findIndex((byte, index) => byte !== mended[index]);
  const textBefore = bytes.toString("utf8", 0, differs < 0 ? bytes.length : differs).replace(/\ufffd$/, "");
  throw encodingError(file, "This is not valid UTF-8; it may be Windows-1252 or another older encoding.", textBefore);
}

function decode(file: string, bytes: Buffer): string {
  const encoding = detectEncoding(bytes);
  if (encoding === "utf-8") return decodeUtf8(file, bytes);
  if (encoding === "utf-32") throw encodingError(file, "It is UTF-32, which is not read.");
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw encodingError(file, "It starts as UTF-16, but is cut short or goes on in another encoding.");
  }
}

/** A file's text, whichever way it was saved: without a byte-order mark, and with every line ending in `\n`. */
export async function readText(file: string, maxBytes: number = MAX_FILE_BYTES): Promise<string> {
  const bytes = await reading(file, () => readBytes(file, maxBytes));
  const text = decode(file, bytes)
    .replace(/^\ufeff+/, "")
    .replace(/\r\n?/g, "\n");
  const zero = text.indexOf("\0");
  if (zero >= 0) throw encodingError(file, "A zero byte shows that this is not text.", text.slice(0, zero));
  return text;
}
