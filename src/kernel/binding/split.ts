import { known, Queue } from "../../common";
import type { SplitPlan } from "./join-plan";
import type { Holder, Judge, Offer, Part, Restriction } from "./part";
import { Product } from "./product";
import { type Binding, better, compareBindings, type Order } from "./ranking";

/** A group's best binding when it was last asked. It has none better now, and may have only worse. */
interface Entry {
  readonly group: Group;
  readonly binding: Binding<Offer>;
  isLive: boolean;
}

/** The bindings of a split's slots that have one value for its key. */
export class Group extends Product implements Holder {
  /** How many offers of the naming slot have that value. */
  members = 0;
  /** By order. */
  readonly entries: (Entry | undefined)[] = [undefined, undefined, undefined, undefined];

  constructor(
    readonly owner: Split,
    parts: readonly Part[],
    judge: Judge,
  ) {
    super(owner.plan.group, parts, judge);
  }

  noteAddition(): void {
    this.owner.noteAddition(this);
  }
}

/** Groups by the value of a key, ranked by their best bindings. A withdrawal is noticed when its group comes up. */
export class Split implements Part {
  readonly holders = new Set<Holder>();
  readonly hasChoice = true;
  readonly groups = new Map<string, Group>();
  /** For each order that has been asked for. */
  readonly #queues = new Map<Order, Queue<Entry>>();
  /** The groups that may be better than their entries. */
  readonly #improved = new Set<Group>();

  constructor(
    readonly plan: SplitPlan,
    private readonly judge: Judge,
  ) {}

  get isEmpty(): boolean {
    return this.groups.size === 0;
  }

  noteAddition(group: Group): void {
    // While any group is marked, the holders have been told and have not asked since.
    if (this.#improved.size === 0) for (const holder of this.holders) holder.noteAddition();
    this.#improved.add(group);
  }

  delete(value: string, group: Group): void {
    this.groups.delete(value);
    this.#improved.delete(group);
    for (const order of this.#queues.keys()) this.#dropEntry(group, order);
  }

  best(order: Order, restriction?: Restriction): Binding<Offer> | undefined {
    const first = this.#first(order);
    if (!restriction || !first) return first?.binding;
    let best: Binding<Offer> | undefined;
    const pins = this.plan.slots.flatMap((slot) => restriction.pinned[slot] ?? []);
    if (pins.length > 0) {
      for (const group of this.#groupsWith(pins, first.group)) {
        best = better(best, group.best(order, restriction), order);
        if (best && restriction.takesAny) break;
      }
      return best;
    }
    this.#queue(order).firstExcept(({ group, binding }) => {
      if (best && (restriction.takesAny || compareBindings(binding, best, order) >= 0)) return false;
      best = better(best, group.best(order, restriction), order);
      return true;
    });
    return best;
  }

  #first(order: Order): Entry | undefined {
    const queue = this.#queue(order);
    for (let entry = queue.peek(); entry; entry = queue.peek()) {
      if (this.judge.stands(entry.binding)) return entry;
      this.#enter(entry.group, order);
    }
    return undefined;
  }

  /** The groups in which pinned Work could be. Work without this key may be in many, so `likeliest` comes first. */
  *#groupsWith(pins: readonly Offer[], likeliest: Group): Iterable<Group> {
    const value = pins.map(({ values }) => values[this.plan.key]).find((value) => value !== undefined);
    if (value !== undefined) {
      if (this.groups.has(value)) yield known(this.groups.get(value));
      return;
    }
    yield likeliest;
    const seen = new Set([likeliest]);
    for (const group of this.#groupsAbove(known(pins[0]).part)) {
      if (!seen.has(group)) yield group;
      seen.add(group);
    }
  }

  *#groupsAbove(part: Part | undefined): Iterable<Group> {
    for (const holder of part?.holders ?? []) {
      if (holder.owner === this) yield holder as Group;
      else yield* this.#groupsAbove(holder.owner);
    }
  }

  #queue(order: Order): Queue<Entry> {
    if (this.#improved.size > 0) {
      for (const asked of this.#queues.keys()) for (const group of this.#improved) this.#enter(group, asked);
      this.#improved.clear();
    }
    if (!this.#queues.has(order)) {
      this.#queues.set(order, new Queue<Entry>((a, b) => compareBindings(a.binding, b.binding, order)));
      for (const group of this.groups.values()) this.#enter(group, order);
    }
    return known(this.#queues.get(order));
  }

  #enter(group: Group, order: Order): void {
    this.#dropEntry(group, order);
    const binding = group.best(order);
    if (!binding) return;
    const entry = { group, binding, isLive: true };
    group.entries[order] = entry;
    known(this.#queues.get(order)).push(entry);
  }

  #dropEntry(group: Group, order: Order): void {
    const entry = group.entries[order];
    if (!entry) return;
    entry.isLive = false;
    group.entries[order] = undefined;
    known(this.#queues.get(order)).noteRemoval();
  }
}
