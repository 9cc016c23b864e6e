import { addTo } from "../common";
import { Cascade, type CascadeMove, type WorkChange } from "./cascade";
import type { FactoryEvent } from "./event";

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

  note(change: WorkChange): void {
    this.changes.push({ ...change, dependsOn: this.dependencies.get(change.id) });
  }

  /** The moves that follow from what was noted since the last call. */
  settle(): CascadeMove[] {
    return this.cascade.run(this.changes.splice(0));
  }
}
