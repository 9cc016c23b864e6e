import { defer, map, type OperatorFunction } from "rxjs";
import type { WorkChange } from "../src/events";
import type { ChangeBatch, IdOf } from "./work-change";

export interface Eligibility<Id = string> {
  readonly id: Id;
  readonly isEligible: boolean;
}

interface Node<Id> {
  readonly id: Id;
  state: string | undefined;
  /** How many of its dependencies do not hold; undefined until it has some. */
  unmet: number | undefined;
  reported: boolean | undefined;
  /** Those that wait for it, by the state that they require. */
  awaited: { readonly state: string; readonly dependents: Node<Id>[] }[] | undefined;
}

class Gate<Id> {
  readonly #nodes = new Map<Id, Node<Id>>();
  #affected: Node<Id>[] = [];

  judge(changes: readonly WorkChange<Id>[]): Eligibility<Id>[] {
    for (const { id, state, dependsOn, isGone } of changes) {
      const node = this.#node(id);
      if (dependsOn?.length && node.unmet === undefined) this.#link(node, dependsOn);
      if (node.state !== state) {
        this.#shift(node, 1);
        node.state = state;
        this.#shift(node, -1);
      }
      if (isGone) this.#nodes.delete(id);
    }
    const verdicts: Eligibility<Id>[] = [];
    for (const node of this.#affected) {
      const isEligible = node.unmet === 0;
      if (node.reported !== isEligible && this.#nodes.get(node.id) === node) verdicts.push({ id: node.id, isEligible });
      node.reported = isEligible;
    }
    this.#affected = [];
    return verdicts;
  }

  #node(id: Id): Node<Id> {
    let node = this.#nodes.get(id);
    if (!node) {
      node = { id, state: undefined, unmet: undefined, reported: undefined, awaited: undefined };
      this.#nodes.set(id, node);
    }
    return node;
  }

  #link(node: Node<Id>, dependsOn: NonNullable<WorkChange<Id>["dependsOn"]>): void {
    node.unmet = 0;
    for (const { id, requiredState } of dependsOn) {
      const target = this.#node(id);
      const awaited = target.awaited?.find(({ state }) => state === requiredState);
      if (awaited) awaited.dependents.push(node);
      else target.awaited = (target.awaited ?? []).concat({ state: requiredState, dependents: [node] });
      if (target.state !== requiredState) node.unmet += 1;
    }
    this.#affected.push(node);
  }

  /** Adds to the unmet count of all that require the state in which `target` now is. */
  #shift(target: Node<Id>, amount: number): void {
    for (const { state, dependents } of target.awaited ?? []) {
      if (state !== target.state) continue;
      for (const dependent of dependents) {
        dependent.unmet = (dependent.unmet ?? 0) + amount;
        this.#affected.push(dependent);
      }
    }
  }
}

/**
 * Judges which Work may start. A dependency holds only while its target waits in the required state, so Work can
 * lose its eligibility again. Each batch comes out once; `eligibility` lists the Work with dependencies that is new
 * or whose verdict changed, and is absent if there is none.
 *
 * ```text
 * changes      -a-b-c-|    a: y waits for x to be done    b: x is running    c: x is done
 * eligibility  -n---y-|    n: y may not start             y: y may start
 * ```
 *
 * Hazard: it remembers the Work of its subscription, so it must see every batch from the first. Put it after
 * `failureCascade`, whose moves it must see too.
 */
export function dependencyEligibility<Batch extends ChangeBatch<unknown>>(): OperatorFunction<
  Batch,
  Batch & { readonly eligibility?: readonly Eligibility<IdOf<Batch>>[] }
> {
  return (batches) =>
    defer(() => {
      const gate = new Gate<IdOf<Batch>>();
      return batches.pipe(
        map((batch) => {
          const eligibility = batch.changes.length > 0 ? gate.judge(batch.changes) : undefined;
          return eligibility?.length ? { ...batch, eligibility } : batch;
        }),
      );
    });
}
