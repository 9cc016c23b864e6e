import { closeSync, openSync, readSync } from "node:fs";
import { getHeapStatistics } from "node:v8";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { JSONParser } from "@streamparser/json";
import { refusal } from "../events";
import { heapBytes, MORE_HEAP } from "./heap";
import { MIB } from "./limits";

const PIECE_BYTES = MIB;
/** The rest is for what is made of the events. */
const MOST_OF_HEAP = 0.8;

/** A file's text, a piece at a time. Whoever reads it keeps the events, so it stops before they fill the heap. */
export function* textPieces(path: string): Generator<string> {
  const buffer = Buffer.allocUnsafe(PIECE_BYTES);
  const fd = openSync(path, "r");
  try {
    let length = readSync(fd, buffer);
    const decoder = new TextDecoder(getBOMEncoding(buffer.subarray(0, length)) ?? "utf-8", { fatal: true });
    for (; length > 0; length = readSync(fd, buffer)) {
      if (getHeapStatistics().used_heap_size > heapBytes() * MOST_OF_HEAP) {
        throw refusal("recording_too_large", `Its events do not fit in memory. ${MORE_HEAP}`);
      }
      yield decoder.decode(buffer.subarray(0, length), { stream: true });
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw refusal("invalid_encoding", "It holds bytes that are not text in its encoding. Save the file as UTF-8.");
  } finally {
    closeSync(fd);
  }
}

/** The one JSON value of a text that may be longer than a string can be. */
export function parseJsonPieces(pieces: Iterable<string>): unknown {
  const parser = new JSONParser({ paths: ["$"] });
  let document: unknown;
  parser.onValue = ({ value }) => {
    document = value;
  };
  parser.onError = ({ message }) => {
    throw refusal("invalid_syntax", `This is not valid JSON: ${message}.`);
  };
  for (const piece of pieces) parser.write(piece);
  if (document === undefined) throw refusal("invalid_syntax", "This is not valid JSON: it is cut short.");
  return document;
}
