// Rows live in a tree of arrays, 32 wide. A change copies one path, and all else is shared with the version before.
const BITS = 5;
const MASK = (1 << BITS) - 1;
/** The most changes that a read may have to apply. Until a read, a version costs no more than its own changes. */
const MOST_UNSETTLED = 256;

type Branch = unknown[];

interface Tree {
  readonly root: Branch;
  /** How far an index is shifted to choose among the root's children. */
  readonly shift: number;
}

/** An undefined row deletes. */
export type RowChange<Row> = readonly [index: number, row: Row | undefined];

function withChanges<Row>(tree: Tree, batches: readonly (readonly RowChange<Row>[])[]): Tree {
  let { root, shift } = tree;
  const copies = new Set<Branch>();
  function write(shared: Branch | undefined, level: number, index: number, row: Row | undefined): Branch | undefined {
    const branch = shared && copies.has(shared) ? shared : [...(shared ?? [])];
    copies.add(branch);
    const slot = (index >>> level) & MASK;
    branch[slot] = level === 0 ? row : write(branch[slot] as Branch | undefined, level - BITS, index, row);
    // Empty branches go, so that listing the rows takes time for those that are there, not for all that ever were.
    return row !== undefined || branch.some((child) => child !== undefined) ? branch : undefined;
  }
  for (const changes of batches) {
    for (const [index, row] of changes) {
      for (; index >>> shift > MASK; shift += BITS) root = [root];
      root = write(root, shift, index, row) ?? [];
    }
  }
  return { root, shift };
}

function collect<Row>(branch: Branch, level: number, rows: Row[]): Row[] {
  for (const child of branch) {
    if (child === undefined) continue;
    if (level === 0) rows.push(child as Row);
    else collect(child as Branch, level - BITS, rows);
  }
  return rows;
}

/** One version of a sparse list. It points only backwards, and only until it is first read. */
export class VersionedRows<Row> {
  #tree: Tree | undefined = { root: [], shift: 0 };
  #previous: VersionedRows<Row> | undefined;
  #changes: readonly RowChange<Row>[] = [];
  #unsettled = 0;
  #rows: WeakRef<readonly Row[]> | undefined;

  /** The next version; this one itself if there are no changes. */
  with(changes: readonly RowChange<Row>[]): VersionedRows<Row> {
    if (changes.length === 0) return this;
    const next = new VersionedRows<Row>();
    next.#tree = undefined;
    next.#previous = this;
    next.#changes = changes;
    next.#unsettled = this.#unsettled + changes.length;
    if (next.#unsettled > MOST_UNSETTLED) next.#settle();
    return next;
  }

  at(index: number): Row | undefined {
    const { root, shift } = this.#settle();
    let node: unknown = index >>> shift > MASK ? undefined : root;
    for (let level = shift; level >= 0 && node; level -= BITS) node = (node as Branch)[(index >>> level) & MASK];
    return node as Row | undefined;
  }

  /** In index order. The list is kept only for as long as a caller holds it, since a scrubber reads many. */
  rows(): readonly Row[] {
    let rows = this.#rows?.deref();
    if (!rows) {
      const { root, shift } = this.#settle();
      rows = Object.freeze(collect<Row>(root, shift, []));
      this.#rows = new WeakRef(rows);
    }
    return rows;
  }

  #settle(): Tree {
    if (this.#tree) return this.#tree;
    const batches: (readonly RowChange<Row>[])[] = [];
    let base: VersionedRows<Row> = this;
    for (; base.#previous; base = base.#previous) batches.push(base.#changes);
    this.#tree = withChanges(base.#settle(), batches.reverse());
    this.#previous = undefined;
    this.#changes = [];
    this.#unsettled = 0;
    return this.#tree;
  }
}
