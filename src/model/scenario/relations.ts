import { at, type Edge, quote, repeatedIndexes, strongComponents, suggestion } from "../../common";
import { type BatchItem, type Directory, hostedWorkId, type KnownWork } from "./batch-item";
import type { Report } from "./issues";
import type { FactoryEmulatorSubmissionRelation, HostedRelation } from "./submission";

export interface PlannedRelation {
  readonly type: "DEPENDS_ON" | "PARENT_CHILD";
  /** An index into the batch. */
  readonly source: number;
  /** An index into the batch, or Work from an earlier one. */
  readonly target: number | KnownWork;
  readonly requiredState: string | undefined;
}

type Relation = Omit<HostedRelation, "type"> & Pick<FactoryEmulatorSubmissionRelation, "type">;
type Batch = {
  readonly isHosted: boolean;
  readonly requestId: string | undefined;
  readonly items: readonly BatchItem[];
};
type Refuse = (key: string | undefined, message: string) => undefined;

const INVALID = "invalid_initial_submission_relationship";
const DEFAULT_REQUIRED_STATE = "complete";
const MOST_SUGGESTIONS = 20;

/** Finds the Work that relations name. */
class Ends {
  readonly #byName: Map<string, number>;
  #byId: Map<string, number> | undefined;
  #suggestions = 0;

  constructor(
    private readonly batch: Batch,
    private readonly directory: Directory,
  ) {
    this.#byName = new Map();
    batch.items.forEach(({ name }, index) => void this.#byName.set(name, index));
  }

  source({ sourceWorkName }: Relation, refuse: Refuse): number | undefined {
    return this.#byName.get(sourceWorkName) ?? refuse("sourceWorkName", this.#missing(sourceWorkName, false));
  }

  target({ type, targetWorkName, targetWorkId }: Relation, refuse: Refuse): number | KnownWork | undefined {
    const reachesBoard = this.batch.isHosted && type === "DEPENDS_ON";
    if (targetWorkId !== undefined) {
      const found = this.#withId(targetWorkId) ?? (reachesBoard ? this.directory.withId(targetWorkId) : undefined);
      if (found === undefined)
        return refuse("targetWorkId", `No Work that this relation can reach has the id ${quote(targetWorkId)}.`);
      const { name } = typeof found === "number" ? at(this.batch.items, found) : found;
      return (targetWorkName ?? name) === name
        ? found
        : refuse("targetWorkName", `The Work ${quote(targetWorkId)} is named ${quote(name)}.`);
    }
    if (targetWorkName === undefined) return refuse("targetWorkName", "Give targetWorkName or targetWorkId.");
    const index = this.#byName.get(targetWorkName);
    if (index !== undefined) return index;
    const earlier = reachesBoard ? this.directory.named(targetWorkName) : [];
    if (earlier.length > 1) {
      return refuse(
        "targetWorkName",
        `${earlier.length} Work on the board are named ${quote(targetWorkName)}. Give targetWorkId.`,
      );
    }
    return earlier[0] ?? refuse("targetWorkName", this.#missing(targetWorkName, reachesBoard));
  }

  #withId(workId: string): number | undefined {
    const { items, requestId } = this.batch;
    this.#byId ??= new Map(
      items.map((item, index) => [item.workId ?? (requestId ? hostedWorkId(requestId, item.name) : ""), index]),
    );
    return this.#byId.get(workId);
  }

  #missing(name: string, reachesBoard: boolean): string {
    const hint = this.#suggestions++ < MOST_SUGGESTIONS ? suggestion(name, this.#byName.keys()) : "";
    return `No Work in this batch${reachesBoard ? " or on the board" : ""} is named ${quote(name)}.${hint}`;
  }
}

function planRelation(relation: Relation, batch: Batch, ends: Ends, refuse: Refuse): PlannedRelation | undefined {
  const { type, requiredState = DEFAULT_REQUIRED_STATE } = relation;
  if (type === "SPAWNED_BY") refuse("type", "SPAWNED_BY cannot be submitted. Use PARENT_CHILD or DEPENDS_ON.");
  const source = ends.source(relation, refuse);
  const target = ends.target(relation, refuse);
  if (
    relation.sourceWorkName === relation.targetWorkName
      ? typeof target !== "object"
      : source !== undefined && source === target
  ) {
    refuse(undefined, "A Work cannot be related to itself.");
  }
  const targetType = typeof target === "number" ? at(batch.items, target).place?.workType : target?.workType;
  if (type === "PARENT_CHILD") {
    if (relation.requiredState !== undefined) refuse("requiredState", "Only DEPENDS_ON takes a requiredState.");
  } else if (targetType && !targetType.places.has(requiredState)) {
    const origin = relation.requiredState === undefined ? ", which is the default requiredState" : "";
    const hint = suggestion(requiredState, targetType.places.keys());
    refuse(
      "requiredState",
      `The target's type ${quote(targetType.name)} has no state ${quote(requiredState)}${origin}.${hint}`,
    );
  }
  if (source === undefined || target === undefined || type === "SPAWNED_BY") return undefined;
  return { type, source, target, requiredState: type === "DEPENDS_ON" ? requiredState : undefined };
}

function checkRepeats(
  relations: readonly Relation[],
  planned: readonly (PlannedRelation | undefined)[],
  report: Report,
): void {
  const keys = relations.map(({ type, sourceWorkName, targetWorkName, targetWorkId }, index) => {
    const { source, target } = planned[index] ?? {};
    if (target === undefined) return JSON.stringify([type, sourceWorkName, targetWorkName, targetWorkId]);
    return `${type[0]}${source} ${typeof target === "number" ? target : `#${target.slot}`}`;
  });
  const repeated = repeatedIndexes(keys);
  for (const index of repeated) report("duplicate_identity", ["relations", index], "This relation is repeated.");
  const parents = new Map<number, PlannedRelation["target"]>();
  planned.forEach((relation, index) => {
    if (relation?.type !== "PARENT_CHILD") return;
    if ((parents.get(relation.source) ?? relation.target) === relation.target)
      parents.set(relation.source, relation.target);
    else report(INVALID, ["relations", index], "This Work already has a parent.");
  });
}

function checkCycles(planned: readonly (PlannedRelation | undefined)[], itemCount: number, report: Report): void {
  const edges = planned.map((relation): Edge | undefined =>
    relation?.type === "DEPENDS_ON" && typeof relation.target === "number" && relation.source !== relation.target
      ? [relation.source, relation.target]
      : undefined,
  );
  // Most batches list a Work after what it depends on, and so can hold no cycle.
  if (edges.every((edge) => !edge || edge[0] > edge[1])) return;
  const components = strongComponents(
    itemCount,
    edges.filter((edge) => edge !== undefined),
  );
  edges.forEach((edge, index) => {
    if (edge && components[edge[0]] === components[edge[1]]) {
      report(INVALID, ["relations", index], "This dependency is part of a circle, so its Work could never start.");
    }
  });
}

export function planRelations(
  relations: readonly Relation[],
  batch: Batch,
  directory: Directory,
  report: Report,
): PlannedRelation[] {
  const ends = new Ends(batch, directory);
  const planned = relations.map((relation, index) =>
    planRelation(relation, batch, ends, (key, message) => {
      report(INVALID, key ? ["relations", index, key] : ["relations", index], message);
      return undefined;
    }),
  );
  checkRepeats(relations, planned, report);
  checkCycles(planned, batch.items.length, report);
  return planned.filter((relation) => relation !== undefined);
}
