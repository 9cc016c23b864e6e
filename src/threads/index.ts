export { createThreadRunner, MAX_JOBS, type ThreadRunner, type ThreadRunnerOptions } from "./runner";
