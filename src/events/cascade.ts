import type { WorkStateType } from "../model";

/** Where one Work stands after a batch. Work that no dependency touches need never be reported. */
export interface WorkChange<Id = string> {
  readonly id: Id;
  /** The state in which it waits. Absent while a dispatch holds it, and once it is gone. */
  readonly state?: string | undefined;
  readonly stateType?: WorkStateType | undefined;
  /** It has left the board for good. */
  readonly isGone?: boolean;
  /** Read the first time that it is given. */
  readonly dependsOn?: readonly { readonly id: Id; readonly requiredState: string }[] | undefined;
  /** Where a cascade sends it. Without one it is left alone. */
  readonly failedState?: string | undefined;
  /** Lower goes first in a cascade. Default: the order of report. */
  readonly order?: number;
}

export interface CascadeMove<Id = string> {
  readonly id: Id;
  readonly state: string;
  readonly stateType: "FAILED";
  /** The failed Work that it depended on. */
  readonly triggerId: Id;
}

interface Node<Id> {
  readonly id: Id;
  order: number;
  isFailed: boolean;
  /** Where it would go; undefined unless it is waiting, unfinished and has a failed state. */
  exposedTo: string | undefined;
  targets: readonly Node<Id>[] | undefined;
  /** Whether every target has it among `dependents`. */
  isListed: boolean;
  /** Those that may have to follow it. The list is used up when it fails. */
  dependents: Node<Id>[] | undefined;
}

function byOrder<Id>(a: Node<Id>, b: Node<Id>): number {
  return a.order - b.order;
}

/** Works out which Work fails because what it depends on has. */
export class Cascade<Id> {
  readonly #nodes = new Map<Id, Node<Id>>();
  #reports = 0;

  run(changes: readonly WorkChange<Id>[]): CascadeMove<Id>[] {
    const suspects: Node<Id>[] = [];
    for (const change of changes) this.#record(change, suspects);
    const queue = suspects.filter(({ isFailed }) => isFailed).sort(byOrder);
    const moves: CascadeMove<Id>[] = [];
    for (const trigger of queue) {
      const dependents = trigger.dependents?.sort(byOrder) ?? [];
      trigger.dependents = undefined;
      for (const node of dependents) {
        node.isListed = false;
        if (node.exposedTo === undefined) continue;
        moves.push({ id: node.id, state: node.exposedTo, stateType: "FAILED", triggerId: trigger.id });
        node.exposedTo = undefined;
        node.isFailed = true;
        queue.push(node);
      }
    }
    return moves;
  }

  #record({ id, state, stateType, failedState, dependsOn, order, isGone }: WorkChange<Id>, suspects: Node<Id>[]): void {
    const node = this.#node(id);
    node.order = order ?? this.#reports++;
    node.isFailed = state !== undefined && stateType === "FAILED";
    node.exposedTo =
      state === undefined || stateType === "FAILED" || stateType === "TERMINAL" ? undefined : failedState;
    node.targets ??= dependsOn?.map((target) => this.#node(target.id));
    if (node.isFailed) suspects.push(node);
    if (node.exposedTo !== undefined && !node.isListed && node.targets) {
      node.isListed = true;
      for (const target of node.targets) {
        if (target.dependents) target.dependents.push(node);
        else target.dependents = [node];
        if (target.isFailed) suspects.push(target);
      }
    }
    if (isGone) this.#nodes.delete(id);
  }

  #node(id: Id): Node<Id> {
    let node = this.#nodes.get(id);
    if (!node) {
      node = {
        id,
        order: 0,
        isFailed: false,
        exposedTo: undefined,
        targets: undefined,
        isListed: false,
        dependents: undefined,
      };
      this.#nodes.set(id, node);
    }
    return node;
  }
}
