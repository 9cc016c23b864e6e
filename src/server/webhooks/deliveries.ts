/** How far the webhooks have come, as a state stores it. */
export interface Delivered {
  /** The operator's webhook is done with the events before this sequence number. */
  readonly delivered: number;
  /** The same for each of the Factory's that is on, by name. */
  readonly deliveredTo?: readonly (readonly [string, number])[];
}

/** Each webhook's position in one generation. The operator's has no name. */
export class Deliveries {
  readonly #positions: Map<string | undefined, number>;

  /** A Factory's webhook that has no position yet begins at `first`: it is owed nothing from before it was on. */
  constructor(
    { delivered, deliveredTo = [] }: Delivered,
    public first: number,
  ) {
    this.#positions = new Map<string | undefined, number>([[undefined, delivered], ...deliveredTo]);
  }

  of(name: string | undefined): number {
    const position = this.#positions.get(name) ?? this.first;
    this.set(name, position);
    return position;
  }

  set(name: string | undefined, position: number): void {
    this.#positions.set(name, position);
  }

  keepOnly(names: ReadonlyMap<string | undefined, unknown>): void {
    for (const name of this.#positions.keys()) if (name !== undefined && !names.has(name)) this.#positions.delete(name);
  }

  stored(): Delivered {
    const deliveredTo = [...this.#positions].filter((entry): entry is [string, number] => entry[0] !== undefined);
    return { delivered: this.of(undefined), ...(deliveredTo.length > 0 && { deliveredTo }) };
  }
}
