// The built command, without the cost of a process. `npm test` builds it first.
import { fileURLToPath } from "node:url";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";

const MAIN_URL = new URL("../../dist/cli/main.js", import.meta.url);
export const MAIN = fileURLToPath(MAIN_URL);

export interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
}

const PATIENCE_MS = 120_000;
let thread: ReturnType<typeof startThread> | undefined;

function startThread() {
  const { port1, port2: port } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("./command-thread.mjs", import.meta.url), {
    workerData: { mainUrl: MAIN_URL.href, port, signal },
    transferList: [port],
    execArgv: [],
  });
  worker.unref();
  return { worker, port: port1, signal };
}

/** Waits for the command's end. A test of signals, pipes, the environment or Node's flags must spawn `MAIN` instead. */
export function runCommand(cwd: string, args: string[]): Result {
  thread ??= startThread();
  const { worker, port, signal } = thread;
  const home = process.cwd();
  // Threads share their folder, and this one does nothing until it is back.
  process.chdir(cwd);
  Atomics.store(signal, 0, 0);
  port.postMessage(args);
  Atomics.wait(signal, 0, 0, PATIENCE_MS);
  process.chdir(home);
  const { result, error } = receiveMessageOnPort(port)?.message ?? {};
  if (result) return result;
  thread = undefined;
  void worker.terminate();
  throw error ?? new Error(`The command did not end: ${args.join(" ")}`);
}
