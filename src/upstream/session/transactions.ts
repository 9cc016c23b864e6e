import { type RetryConfig, Subject } from "rxjs";
import type { WriteFunction } from "../../../operators";
import { copyJson, isObject, known } from "../../common";
import type { FactoryEventSink } from "../../events";
import { FactoryEmulatorExecutionPausedError } from "../../kernel";
import { FactoryEmulatorPendingCommandError } from "./errors";
import type {
  Activity,
  FactoryEmulatorCommand,
  FactoryEmulatorPendingTransactionStatus,
  FactoryEmulatorSessionError,
} from "./status";

interface Transaction {
  readonly command: FactoryEmulatorCommand;
  readonly argument: unknown;
  /** Those of the host's latest call. */
  caller: { resolve(receipt: unknown): void; reject(error: unknown): void };
  pending: FactoryEmulatorPendingTransactionStatus | undefined;
  /** Set while it waits for the host to repeat it. */
  retry: Subject<void> | undefined;
}

function messageOf(error: unknown): string {
  const { message } = Object(error) as { message?: unknown };
  // An object without a prototype has no string form.
  const form = (): string => (isObject(error) && !("toString" in error) ? "" : String(error));
  return (typeof message === "string" && message) || form() || "The sink failed.";
}

/**
 * Lets one command run at a time. When the sink fails, the caller's promise rejects but the command itself stays
 * where it is, inside `writeTo`'s retry, and goes on from there when the host repeats it.
 */
export class Transactions {
  /** Batches that the host's latest call has had accepted. */
  batchesInCall = 0;
  #current: Transaction | undefined;
  #error: FactoryEmulatorSessionError | undefined;

  constructor(private readonly sink: FactoryEventSink) {}

  get activity(): Activity {
    return { command: this.#current?.command, pendingTransaction: this.#current?.pending, error: this.#error };
  }

  readonly write: WriteFunction = async (events) => {
    const transaction = known(this.#current);
    const { command } = transaction;
    // Events mean that the command passed its checks, which ends an earlier pause.
    this.endPause();
    if (transaction.pending?.phase !== "sink-close") {
      transaction.pending = { command, phase: "sink-write", eventCount: events.length };
      await this.sink.write(copyJson(events));
      this.#error = undefined;
    }
    if (command === "close") {
      transaction.pending = { command, phase: "sink-close", eventCount: events.length };
      await this.sink.close?.();
      this.#error = undefined;
    }
    transaction.pending = undefined;
  };

  readonly retry: RetryConfig = {
    delay: (error: unknown) => {
      const transaction = known(this.#current);
      const about = { command: transaction.command, message: messageOf(error) };
      this.#error =
        transaction.pending?.phase === "sink-close"
          ? { code: "sink_close_rejected", operation: "close", ...about }
          : { code: "sink_write_rejected", operation: "write", ...about };
      transaction.retry = new Subject();
      transaction.caller.reject(error);
      return transaction.retry;
    },
  };

  endPause(): void {
    if (this.#error?.code === "execution_paused") this.#error = undefined;
  }

  /** Runs `body` as a new command, or takes up the same command where its sink failed. `argument` is canonical JSON. */
  run<Receipt>(command: FactoryEmulatorCommand, argument: unknown, body: () => Promise<Receipt>): Promise<Receipt> {
    return new Promise<Receipt>((resolve, reject) => {
      const caller = { resolve: resolve as (receipt: unknown) => void, reject };
      const current = this.#current;
      if (
        current &&
        !(current.retry && current.command === command && JSON.stringify(current.argument) === JSON.stringify(argument))
      ) {
        throw new FactoryEmulatorPendingCommandError(command, current.command);
      }
      this.batchesInCall = 0;
      if (!current) return this.#begin({ command, argument, caller, pending: undefined, retry: undefined }, body);
      const { retry } = current;
      current.caller = caller;
      current.retry = undefined;
      retry?.next();
    });
  }

  /** A command that awaits a retry may be dropped; one in flight may not. */
  assertCanReset(): void {
    if (this.#current && !this.#current.retry)
      throw new FactoryEmulatorPendingCommandError("reset", this.#current.command);
  }

  reset(): void {
    this.#current = undefined;
    this.#error = undefined;
  }

  /** A `body` that throws at once was refused by its checks, and was never in flight. */
  #begin(transaction: Transaction, body: () => Promise<unknown>): void {
    const fail = (error: unknown): void => {
      this.#current = undefined;
      if (error instanceof FactoryEmulatorExecutionPausedError) {
        const { message, diagnostic } = error;
        this.#error = {
          code: "execution_paused",
          operation: "execute",
          command: transaction.command,
          message,
          diagnostic: { ...diagnostic },
        };
      }
      transaction.caller.reject(error);
    };
    const succeed = (receipt: unknown): void => {
      this.reset();
      transaction.caller.resolve(receipt);
    };
    this.#current = transaction;
    try {
      body().then(succeed, fail);
    } catch (error) {
      fail(error);
    }
  }
}
