import { addTo, at, strongComponents } from "../../../common";
import type { Edge, StateGraph, Vertex } from "./state-graph";
import { trapsIn } from "./traps";

/** An ending with stranded Work. Each field lists places: those of the stranded Work, and those of all Work. */
export interface Trouble {
  readonly stranded: string;
  readonly board: string;
}

/** The best that a state can come to, by hopeful moves. */
interface Fate {
  /** Undefined if all its Work can finish, or may. */
  readonly trouble: Trouble | undefined;
  readonly distance: number;
  readonly next: Edge | undefined;
}

/**
 * Where each state of a graph can end. Hopeful moves always lead into some group of states that they never leave, so
 * Work can be stranded exactly if it cannot finish in one such group.
 */
export class Fates {
  /** Whether every group was judged. */
  isSure = true;
  /** Whether moves can go on without end in one instant, on ever new Work. */
  stopsClock = false;
  private readonly fates: (Fate | undefined)[] = [];
  private readonly into = new Map<Vertex, Edge[]>();

  constructor(
    private readonly graph: StateGraph,
    mostEffort: number,
  ) {
    const { vertices, space } = graph;
    const hopeful = vertices.flatMap(({ edges }) => edges.filter(({ isHopeful }) => isHopeful));
    for (const edge of hopeful) addTo(this.into, edge.to, edge);
    const components = strongComponents(
      vertices.length,
      hopeful.map(({ from, to }) => [from.index, to.index]),
    );
    const unfinished = vertices.filter(({ isComplete }) => !isComplete);
    const leaving = hopeful.filter(({ from, to }) => components[from.index] !== components[to.index]);
    const left = new Set([...unfinished, ...leaving.map(({ from }) => from)].map(({ index }) => components[index]));
    const groups = new Map<unknown, Vertex[]>();
    for (const vertex of vertices)
      if (!left.has(components[vertex.index])) addTo(groups, components[vertex.index], vertex);
    const endings = [...groups.values()].flatMap((group) => {
      const resting = group.filter(({ state }) => state.phase !== "changing");
      const { state } = at(resting, 0);
      const { traps, isSure } = trapsIn(state, space, mostEffort);
      this.isSure &&= isSure;
      this.stopsClock ||= state.phase === "busy" && traps.length === 0;
      const stranded = new Set(traps.flatMap(({ places }) => [...places].map(({ index }) => index)));
      const board = state.board.works.map(({ place }) => place);
      const trouble = traps.length > 0 ? { stranded: `${[...stranded].sort()}`, board: `${board.sort()}` } : undefined;
      return resting.map((vertex) => ({ vertex, trouble }));
    });
    this.spread(endings.filter(({ trouble }) => !trouble));
    this.spread(unfinished.map((vertex) => ({ vertex, trouble: undefined })));
    this.spread(endings.filter(({ trouble }) => trouble));
  }

  /** A shortest whole run that takes an edge; or with none, a shortest of all. */
  wayThrough(edge: Edge | undefined): Edge[] {
    const edges = edge ? [...this.graph.wayTo(edge.from), edge] : [];
    for (let { next } = this.of(edge?.to ?? at(this.graph.vertices, 0)); next; { next } = this.of(next.to))
      edges.push(next);
    return edges;
  }

  lengthThrough(edge: Edge | undefined): number {
    return edge
      ? edge.from.depth + edge.length + this.of(edge.to).distance
      : this.of(at(this.graph.vertices, 0)).distance;
  }

  /** The moves after which some Work can no longer finish, each with the trouble that follows. None stands for the start. */
  *losses(): Generator<{ edge: Edge | undefined; trouble: Trouble }> {
    const { trouble: first } = this.of(at(this.graph.vertices, 0));
    if (first) yield { edge: undefined, trouble: first };
    for (const vertex of this.graph.vertices) {
      for (const edge of vertex.edges) {
        const { trouble } = this.of(edge.to);
        if (trouble && trouble.board !== this.of(vertex).trouble?.board) yield { edge, trouble };
      }
    }
  }

  private of({ index }: Vertex): Fate {
    return this.fates[index] as Fate;
  }

  /** Hands endings on to the states that lead to them and have none yet, the nearest first. */
  private spread(endings: readonly { vertex: Vertex; trouble: Fate["trouble"] }[]): void {
    let level: { vertex: Vertex; trouble: Fate["trouble"]; next?: Edge }[] = [...endings];
    for (let distance = 0; level.length > 0; distance++) {
      const further: typeof level = [];
      for (const { vertex, trouble, next } of level) {
        if (this.fates[vertex.index]) continue;
        this.fates[vertex.index] = { trouble, distance, next };
        for (const edge of this.into.get(vertex) ?? [])
          (edge.length === 0 ? level : further).push({ vertex: edge.from, trouble, next: edge });
      }
      level = further;
    }
  }
}
