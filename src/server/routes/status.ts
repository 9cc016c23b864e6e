import { isFinishedType, type WorkStateType } from "../../model";
import type { Runtime } from "../runtime";

interface Status {
  readonly factoryState: string;
  readonly runtimeStatus: "ACTIVE" | "IDLE" | "FINISHED";
  readonly lifecycleControlStatus: string;
  readonly totalTokens: number;
  readonly categories: Readonly<Record<string, number>>;
  readonly resources: readonly object[] | undefined;
}

export function lifecycleStatusOf({ generation, isPaused }: Runtime): string {
  const { run } = generation;
  if (run.hasEnded) return run.failure ? "FAILED" : (run.stoppedAs ?? "SUCCEEDED");
  return isPaused ? "PAUSED" : "RUNNING";
}

/** Hosted's status, whose counts cover waiting Work only. */
export function statusOf(runtime: Runtime): Status {
  const { run, model } = runtime.generation;
  const { snapshot } = run.step;
  const waiting = (isCounted: (type: WorkStateType) => boolean): number =>
    model.net.places.reduce((sum, { id, type }) => sum + (isCounted(type) ? (snapshot.counts[id] ?? 0) : 0), 0);
  const isActive = waiting((type) => !isFinishedType(type)) > 0 || snapshot.dispatches().length > 0;
  const resources = Object.entries(snapshot.pools).map(([name, { capacity, used }]) => ({
    name,
    available: capacity - used,
    total: capacity,
  }));
  const lifecycleControlStatus = lifecycleStatusOf(runtime);
  return {
    factoryState: run.hasEnded && !run.failure ? "COMPLETED" : lifecycleControlStatus,
    runtimeStatus: run.hasEnded ? "FINISHED" : isActive ? "ACTIVE" : "IDLE",
    lifecycleControlStatus,
    totalTokens: waiting(() => true),
    categories: {
      initial: waiting((type) => type === "INITIAL"),
      processing: waiting((type) => type === "PROCESSING"),
      terminal: waiting((type) => type === "TERMINAL"),
      failed: waiting((type) => type === "FAILED"),
    },
    resources: resources.length > 0 ? resources : undefined,
  };
}
