import { at } from "../../src/common";
import { share } from "./share";
import { rankOf, type Spread, SpreadTally } from "./spread";

/** The unfinished Work of one type. It is kept in order of creation, which is the order of age at any time. */
class Unfinished {
  count = 0;
  createdSumMs = 0;
  /** These two are by position, from 1. The second is a Fenwick tree of how many are unfinished. */
  private readonly createdMs = [0];
  private readonly tree = [0];

  /** Gives the position of a new Work, which is not counted yet. */
  append(nowMs: number): number {
    const position = this.createdMs.push(nowMs) - 1;
    let covered = 0;
    for (let step = 1; step < (position & -position); step *= 2) covered += this.tree[position - step] as number;
    this.tree.push(covered);
    return position;
  }

  createdAt(position: number): number {
    return at(this.createdMs, position);
  }

  change(position: number, by: number): void {
    const { tree } = this;
    this.count += by;
    this.createdSumMs += by * this.createdAt(position);
    for (let node = position; node < tree.length; node += node & -node) tree[node] = (tree[node] as number) + by;
  }

  /** By rank, from 1 for the youngest. */
  ageAt(rank: number, nowMs: number): number {
    let older = this.count - rank;
    let position = 0;
    for (let step = 1 << (31 - Math.clz32(this.tree.length)); step > 0; step >>= 1) {
      const covered = this.tree[position + step] ?? Infinity;
      if (covered > older) continue;
      older -= covered;
      position += step;
    }
    return nowMs - this.createdAt(position + 1);
  }
}

/** The lead times of one type's Work, in which what is unfinished counts with its age so far. */
export class LeadTimes {
  readonly finishedMs = new SpreadTally();
  unfinished = new Unfinished();
  /** For each percentile, how many ages lay at or below it when it was last read. That changes little. */
  private readonly agesBelow: [number, number] = [0, 0];
  private previous: Spread | undefined;

  get count(): number {
    return this.finishedMs.count + this.unfinished.count;
  }

  forgetUnfinished(): void {
    this.unfinished = new Unfinished();
  }

  read(nowMs: number): Spread {
    const { finishedMs, unfinished } = this;
    if (unfinished.count === 0) return finishedMs.read();
    const mean = (finishedMs.sum + unfinished.count * nowMs - unfinished.createdSumMs) / this.count;
    this.previous = share(this.previous, { mean, p50: this.percentile(0, nowMs), p95: this.percentile(1, nowMs) });
    return this.previous;
  }

  /** The values up to it are the least few of each kind. This finds how many are ages. */
  private percentile(which: 0 | 1, nowMs: number): number {
    const { finishedMs, unfinished } = this;
    const rank = rankOf(which, this.count);
    const [least, most] = [Math.max(0, rank - finishedMs.count), Math.min(rank, unfinished.count)];
    const age = (index: number): number => (index > 0 ? unfinished.ageAt(index, nowMs) : 0);
    const leadTime = (index: number): number => (index > 0 ? finishedMs.valueAt(index, which) : 0);
    let ages = Math.min(most, Math.max(least, this.agesBelow[which]));
    while (ages < most && age(ages + 1) < leadTime(rank - ages)) ages++;
    while (ages > least && age(ages) > leadTime(rank - ages + 1)) ages--;
    this.agesBelow[which] = ages;
    return Math.max(age(ages), leadTime(rank - ages));
  }
}
