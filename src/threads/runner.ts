import { availableParallelism } from "node:os";
import { Tinypool } from "tinypool";
import type { SweepRunner } from "../analysis";
import { FactoryEmulatorConfigurationError } from "../common";
import { builtFile } from "../files";

export const MAX_JOBS = 256;

/** A thread that has started is kept through any lull in a sweep, since its compiled code would go with it. */
const IDLE_MS = 600_000;

export interface ThreadRunnerOptions {
  /** The most threads, up to 256. Default: one for each processor. */
  jobs?: number | undefined;
}

/** It may serve many sweeps. Idle threads do not keep the process alive. */
export interface ThreadRunner extends SweepRunner {
  /** Stops the threads at once. A sweep that is under way rejects. */
  close(): Promise<void>;
}

/** A runner for `sweep` that does the runs on worker threads, which start as they are needed. */
export function createThreadRunner(options: ThreadRunnerOptions = {}): ThreadRunner {
  const { jobs = Math.min(availableParallelism(), MAX_JOBS) } = options;
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MAX_JOBS) {
    const message = `Must be a whole number from 1 to ${MAX_JOBS}.`;
    throw new FactoryEmulatorConfigurationError([{ code: "invalid_sweep", path: ["jobs"], message }]);
  }
  const pool = new Tinypool({
    filename: builtFile("cli", "sweep-worker.js"),
    minThreads: 0,
    maxThreads: jobs,
    idleTimeout: IDLE_MS,
    // The host's flags are for its own entry: a thread would not start under `--input-type`, for one.
    execArgv: [],
  });
  let ending: { readonly reason: unknown; readonly stopped: Promise<void> } | undefined;

  function end(reason: unknown): Promise<void> {
    ending ??= { reason, stopped: pool.destroy() };
    return ending.stopped;
  }

  // A thread that cannot start fails no task by itself, and the sweep would wait for ever.
  pool.on("error", (error) => end(error).catch(() => {}));
  return {
    jobs,
    async run(task) {
      if (ending) throw ending.reason;
      return pool.run(task).catch((error) => Promise.reject(ending?.reason ?? error));
    },
    close: () => end(new Error("The thread runner was closed.")),
  };
}
