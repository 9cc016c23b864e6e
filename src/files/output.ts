import type { Writable } from "node:stream";
import { quote } from "../common";
import { borrowStream, type Destination, openDestination } from "./destination";
import { systemCause, systemCode } from "./system-error";

/** A path, or a stream that is written to and left open. */
export type OutputTarget = string | Writable;

/** Output could not be written. A file that was there before is untouched. */
export class OutputError extends Error {
  override readonly name = "OutputError";
  /** The system's code, such as `ENOSPC` or `EPIPE`. */
  readonly code: string | undefined;

  constructor(target: OutputTarget, cause: unknown) {
    const code = systemCode(cause);
    const why = code === "ENOENT" ? "its folder does not exist" : systemCause(cause);
    super(`Cannot write ${typeof target === "string" ? quote(target) : "the output"}: ${why}.`, { cause });
    this.code = code;
  }
}

/** Text on its way to a target, with backpressure. After one failure, every call fails the same way. */
export class Output {
  readonly #target: OutputTarget;
  readonly #destination: Destination;
  #failure: OutputError | undefined;
  #closing: Promise<void> | undefined;
  #unflushed = 0;
  #waiting: (() => void)[] = [];

  /** Throws at once if the file cannot be made, so that no long run is wasted. */
  constructor(target: OutputTarget) {
    this.#target = target;
    try {
      this.#destination = typeof target === "string" ? openDestination(target) : borrowStream(target);
    } catch (error) {
      throw new OutputError(target, error);
    }
    this.#destination.stream.on("error", this.#fail).on("close", this.#onClose);
  }

  /** Resolves once the target has room for more. */
  async write(text: string | Uint8Array): Promise<void> {
    if (this.#failure) throw this.#failure;
    if (this.#closing) throw new OutputError(this.#target, "it is already closed");
    this.#unflushed++;
    if (!this.#destination.stream.write(text, this.#onFlushed)) await this.flushed();
  }

  close(): Promise<void> {
    this.#closing ??= this.#commit();
    return this.#closing;
  }

  /** Drops an unfinished file. Synchronous, so that a signal handler can call it; harmless after `close`. */
  abort(): void {
    if (this.#unflushed === 0 && !this.#failure) this.#releaseStream();
    this.#fail("it was aborted");
  }

  async #commit(): Promise<void> {
    await this.flushed();
    await this.#destination.commit().catch(this.#fail);
    if (this.#failure) throw this.#failure;
    this.#releaseStream();
  }

  /** Only when no write is under way or has failed: an error with no listener would end the process. */
  #releaseStream(): void {
    this.#destination.stream.off("error", this.#fail).off("close", this.#onClose);
  }

  /** Resolves once the target has taken all that was written. */
  async flushed(): Promise<void> {
    if (this.#unflushed > 0 && !this.#failure) await new Promise<void>((resume) => this.#waiting.push(resume));
    if (this.#failure) throw this.#failure;
  }

  #resume(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }

  readonly #onFlushed = (error?: Error | null): void => {
    if (error) this.#fail(error);
    else if (--this.#unflushed === 0) this.#resume();
  };

  readonly #onClose = (): void => {
    if (this.#unflushed > 0) this.#fail("the stream was closed");
  };

  readonly #fail = (cause: unknown): void => {
    this.#failure ??= new OutputError(this.#target, cause);
    this.#destination.discard();
    this.#resume();
  };
}

/** Writes `text` so that the file appears whole or not at all. */
export async function writeFileWhole(path: string, text: string): Promise<void> {
  const output = new Output(path);
  await output.write(text);
  await output.close();
}
