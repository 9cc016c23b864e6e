// Runs the built command again and again in one thread, which so loads and warms its code once. See command.ts.
import { workerData } from "node:worker_threads";

const { mainUrl, port, signal } = workerData;
const written = { stdout: [], stderr: [] };
let runs = 0;

for (const [name, chunks] of Object.entries(written)) {
  process[name]._writev = (writes, done) => {
    for (const { chunk } of writes) chunks.push(Buffer.from(chunk));
    done();
  };
}

function answer(reply) {
  port.postMessage(reply);
  Atomics.store(signal, 0, 1);
  Atomics.notify(signal, 0);
}

const take = (name) => Buffer.concat(written[name].splice(0)).toString();

process.on("uncaughtException", (error) => answer({ error }));

port.on("message", async (args) => {
  process.argv.splice(2, Infinity, ...args);
  process.exitCode = 0;
  // A new URL runs the entry anew, while the chunks that it imports stay loaded.
  await import(`${mainUrl}?run=${runs++}`);
  process.emit("exit", process.exitCode);
  answer({ result: { code: process.exitCode, stdout: take("stdout"), stderr: take("stderr") } });
});
