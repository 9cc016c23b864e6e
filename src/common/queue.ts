import TinyQueue from "tinyqueue";

interface Queued {
  isLive: boolean;
}

const LEAST_SWEPT = 64;

/**
 * A priority queue whose items are removed by marking them. Most items come in order, and those go into a plain run
 * that costs nothing to keep sorted; only the others go into a heap.
 */
export class Queue<Item extends Queued> {
  /** Live items. */
  size = 0;
  #run: Item[] = [];
  #head = 0;
  #heap: TinyQueue<Item> | undefined;

  constructor(private readonly compare: (a: Item, b: Item) => number) {}

  push(item: Item): void {
    this.size += 1;
    const run = this.#run;
    if (this.#head === run.length) {
      this.#run = [item];
      this.#head = 0;
    } else if (this.compare(run[run.length - 1] as Item, item) <= 0) run.push(item);
    else {
      this.#heap ??= new TinyQueue<Item>([], this.compare);
      this.#heap.push(item);
    }
  }

  /** To be called once for each item that has been marked. */
  noteRemoval(): void {
    this.size -= 1;
    if (this.#run.length + (this.#heap?.length ?? 0) <= 2 * this.size + LEAST_SWEPT) return;
    this.#run = this.#run.slice(this.#head).filter(isLive);
    this.#head = 0;
    if (this.#heap) this.#heap = new TinyQueue(this.#heap.data.filter(isLive), this.compare);
  }

  peek(): Item | undefined {
    const run = this.#run;
    while (this.#head < run.length && !(run[this.#head] as Item).isLive) this.#head += 1;
    const inOrder = this.#head < run.length ? run[this.#head] : undefined;
    const heap = this.#heap;
    if (!heap) return inOrder;
    while (heap.length > 0 && !(heap.peek() as Item).isLive) heap.pop();
    const outOfOrder = heap.length > 0 ? heap.peek() : undefined;
    return outOfOrder && (!inOrder || this.compare(outOfOrder, inOrder) < 0) ? outOfOrder : inOrder;
  }

  /** The first item that is not `isTaken`. It costs a step for each that is. */
  firstExcept(isTaken: (item: Item) => boolean): Item | undefined {
    let inOrder: Item | undefined;
    this.peek();
    for (let index = this.#head; index < this.#run.length && !inOrder; index++) {
      const item = this.#run[index] as Item;
      if (item.isLive && !isTaken(item)) inOrder = item;
    }
    const heap = this.#heap;
    if (!heap) return inOrder;
    const passed: Item[] = [];
    for (let top = heap.peek(); top && (!top.isLive || isTaken(top)); top = heap.peek())
      passed.push(heap.pop() as Item);
    const outOfOrder = heap.peek();
    for (const item of passed) if (item.isLive) heap.push(item);
    return outOfOrder && (!inOrder || this.compare(outOfOrder, inOrder) < 0) ? outOfOrder : inOrder;
  }

  /** Every live item, in order. */
  sorted(): Item[] {
    return this.#run
      .concat(this.#heap?.data ?? [])
      .filter(isLive)
      .sort(this.compare);
  }
}

function isLive(item: Queued): boolean {
  return item.isLive;
}
