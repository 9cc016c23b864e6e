// The script of a page, and of the Web Worker that it starts.
import { canEvaluate, runAll } from "./draws";

const report = runAll().then((runs) => ({ runs, scope: self.constructor.name, canEvaluate: canEvaluate() }));

if (typeof document === "undefined") report.then((result) => postMessage(result));
else {
  window.inPage = report;
  window.inWorker = new Promise((resolve, reject) => {
    const worker = new Worker("page.js");
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}
