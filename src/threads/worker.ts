// What each thread loads. It is bundled with the command, as dist/cli/sweep-worker.js, so that a thread starts quickly.
export { runSweepTask as default } from "../analysis";
