import type { ServerResponse } from "node:http";
import { OPENING_EVENTS } from "./event-log";
import type { Generation } from "./generation";
import type { Runtime } from "./runtime";

const CHUNK_LENGTH = 1 << 16;
const HEARTBEAT_MS = 15_000;

interface Client {
  readonly response: ServerResponse;
  /** The sequence number that it is owed next. */
  next: number;
  /** Whether it has no cursor, and so may go from the opening events to the oldest that is held. */
  isOpening: boolean;
  /** Keeps proxies from closing a silent stream. */
  readonly heartbeat: NodeJS.Timeout;
}

interface Chunk {
  readonly from: number;
  readonly to: number;
  readonly bytes: Buffer;
}

function chunkOf({ id, history }: Generation, from: number, end: number): Chunk {
  let text = "";
  let to = from;
  while (to < end && text.length < CHUNK_LENGTH) text += `data: ${history.text(to)}\nid: ${id}/${to++}\n\n`;
  return { from, to, bytes: Buffer.from(text) };
}

/**
 * The open event streams. A client is a position in the shared history, and is written to only while its socket has
 * room, so a stalled one holds a chunk at most and nobody waits for it.
 */
export class Streams {
  readonly #clients = new Set<Client>();
  #generation: Generation;
  /** Clients that keep up all ask for the same one. */
  #lastChunk: Chunk | undefined;
  /** One past the highest sequence number that was sent: in this generation, and in any earlier one. */
  #sent = 0;
  #sentEarlier = 0;
  /** The cursors at which the last reset cut streams off, until a stream of this generation ends there too. */
  #cutOff = new Set<number>();

  constructor(private readonly runtime: Runtime) {
    this.#generation = runtime.generation;
    runtime.news$.subscribe(() => {
      if (runtime.generation !== this.#generation) this.#turnOver();
      for (const client of this.#clients) this.#feed(client);
    });
  }

  /** Ids and sequence numbers repeat after a reset, so a cursor that names no generation is judged by what was sent. */
  isFromEarlierGeneration(sequence: number): boolean {
    return this.#cutOff.has(sequence) || (sequence >= this.#sent && sequence < this.#sentEarlier);
  }

  /** Streams to a response whose head is written: the events after `cursor`, or all of them. */
  add(response: ServerResponse, cursor: number | undefined): void {
    const heartbeat = setInterval(() => response.writableNeedDrain || response.write(":\n\n"), HEARTBEAT_MS);
    const client = { response, next: (cursor ?? -1) + 1, isOpening: cursor === undefined, heartbeat };
    this.#clients.add(client);
    response.on("drain", () => {
      // The socket may always have room, and one long history must not keep the others waiting.
      setImmediate(() => this.#clients.has(client) && this.#feed(client));
    });
    response.on("close", () => {
      clearInterval(heartbeat);
      if (this.#clients.delete(client)) this.#cutOff.delete(client.next - 1);
    });
    this.#feed(client);
  }

  endAll(): void {
    for (const client of this.#clients) this.#end(client);
  }

  #turnOver(): void {
    this.#cutOff = new Set([...this.#clients].map(({ next }) => next - 1));
    this.endAll();
    this.#generation = this.runtime.generation;
    this.#lastChunk = undefined;
    this.#sentEarlier = Math.max(this.#sentEarlier, this.#sent);
    this.#sent = 0;
  }

  #feed(client: Client): void {
    const { history } = this.#generation;
    const { response } = client;
    while (client.next < history.released) {
      if (client.isOpening && client.next >= OPENING_EVENTS) {
        client.next = Math.max(client.next, history.start);
        client.isOpening = false;
      } else if (client.next < history.start && !client.isOpening) {
        this.#end(client);
        return;
      } else if (response.writableNeedDrain) return;
      else this.#write(client, client.isOpening ? OPENING_EVENTS : history.released);
    }
  }

  #write(client: Client, end: number): void {
    if (this.#lastChunk?.from !== client.next || this.#lastChunk.to > end) {
      this.#lastChunk = chunkOf(this.#generation, client.next, end);
    }
    client.response.write(this.#lastChunk.bytes);
    client.heartbeat.refresh();
    client.next = this.#lastChunk.to;
    this.#sent = Math.max(this.#sent, client.next);
  }

  #end(client: Client): void {
    this.#clients.delete(client);
    clearInterval(client.heartbeat);
    // A stalled client would never take the end of its stream.
    if (client.response.writableNeedDrain) client.response.destroy();
    else client.response.end();
  }
}
