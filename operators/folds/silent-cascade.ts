import { addTo } from "../../src/common";
import type { FactoryEvent } from "../../src/events";
import { Cascade, type CascadeMove } from "../failure-cascade";
import type { WorkChange } from "../work-change";
import type { ProjectedWork } from "./projected";

type Dependency = NonNullable<WorkChange["dependsOn"]>[number];

/** Older hosted releases fail the dependents of failed Work and write no event of it. This works those moves out. */
export class SilentCascade {
  private readonly cascade = new Cascade<string>();
  private dependencies = new Map<string, Dependency[]>();
  private changes: WorkChange[] = [];

  /** Before the request's Work is noted. */
  relate({ payload: { works = [], relations = [] } }: FactoryEvent<"WORK_REQUEST">): void {
    const idsByName = new Map(works.map(({ name, workId }) => [name, workId]));
    this.dependencies = new Map();
    for (const { type, sourceWorkName, targetWorkName, targetWorkId, requiredState = "" } of relations) {
      const source = idsByName.get(sourceWorkName);
      const id = targetWorkId ?? idsByName.get(targetWorkName);
      if (type === "DEPENDS_ON" && source && id) addTo(this.dependencies, source, { id, requiredState });
    }
  }

  note({ workId: id, state, stateType, dispatchId }: ProjectedWork, failedState: string | undefined): void {
    const dependsOn = this.dependencies.get(id);
    this.changes.push({ id, state: dispatchId === undefined ? state : undefined, stateType, failedState, dependsOn });
  }

  forget(id: string): void {
    this.changes.push({ id, isGone: true });
  }

  /** The moves that follow from what was noted since the last call. */
  settle(): CascadeMove[] {
    return this.cascade.run(this.changes.splice(0));
  }
}
