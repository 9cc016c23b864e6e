import { Writable } from "node:stream";
import { checkedStream, Output, OutputError } from "../../files";
import { safeJson } from "./safe-text";

const BUFFER_LENGTH = 1 << 16;

// A failed write reaches its writer by callback. Without a listener it would also end the process with a stack trace.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

export function isClosedPipe(error: unknown): boolean {
  return error instanceof OutputError && error.code === "EPIPE";
}

/** Writes a result. A reader that has gone is no error, so that the exit code still gives the verdict. */
export async function print(text: string, stream: Writable = process.stdout): Promise<void> {
  const output = new Output(stream);
  try {
    await output.write(text);
    await output.close();
  } catch (error) {
    if (!isClosedPipe(error)) throw error;
  }
}

export function printJson(value: unknown, stream?: Writable): Promise<void> {
  return print(`${safeJson(JSON.stringify(value, undefined, 2))}\n`, stream);
}

/** A warning or an error, on standard error. Users' text in it must have been made safe. */
export function printNotice(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Standard output as a target for streamed JSON. It joins small writes, and makes the text safe to show. */
export function jsonToStandardOutput(): Writable {
  // A failure reaches the writer by callback.
  const stdout = checkedStream(process.stdout).on("error", () => {});
  return new Writable({
    decodeStrings: false,
    highWaterMark: BUFFER_LENGTH,
    writev: (chunks, done) => void stdout.write(safeJson(chunks.map(({ chunk }) => chunk).join("")), done),
  });
}
