import { known } from "../../../common";
import type { State } from "./state";
import type { StateSpace, Step } from "./state-space";

export interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly label: string;
  /** What it adds to the length of a run. A pass only follows from what came before it, unless a schedule fires. */
  readonly length: 0 | 1;
  readonly isHopeful: boolean;
}

export interface Vertex {
  readonly index: number;
  readonly key: string;
  readonly state: State;
  /** The length of a shortest way to it, and the last edge of that. */
  depth: number;
  via: Edge | undefined;
  isExpanded: boolean;
  /** Whether `edges` are all that leave it. */
  isComplete: boolean;
  readonly edges: Edge[];
}

/** The states of a space, breadth first, for as long as the effort lasts. */
export class StateGraph {
  readonly vertices: Vertex[] = [];
  private readonly byKey = new Map<string, Vertex>();

  /** The vertices at the depth in hand, and at the next. */
  private level: Vertex[];
  private deeper: Vertex[] = [];

  constructor(
    readonly space: StateSpace,
    private readonly onStep: (step: Step, edge: Edge) => void,
  ) {
    this.level = [this.vertexOf(space.start.next)];
  }

  /** Goes on until the space has used so much effort in all. Gives whether that was enough. */
  grow(mostEffort: number): boolean {
    for (; this.level.length > 0; [this.level, this.deeper] = [this.deeper, []]) {
      for (const vertex of this.level) {
        if (vertex.isExpanded) continue;
        if (this.space.effort > mostEffort) return false;
        this.expand(vertex);
      }
    }
    return true;
  }

  private expand(from: Vertex): void {
    const { space } = this;
    const { overflows } = space;
    for (const step of space.stepsOf(from.state)) {
      const { move, next } = step;
      const to = this.vertexOf(next);
      const length = move.type === "pass" && move.firings.length === 0 ? 0 : 1;
      const edge: Edge = { from, to, label: move.label, length, isHopeful: space.isHopeful(move) };
      from.edges.push(edge);
      this.onStep(step, edge);
      if (from.depth + length >= to.depth) continue;
      to.depth = from.depth + length;
      to.via = edge;
      (length === 0 ? this.level : this.deeper).push(to);
    }
    from.isExpanded = true;
    from.isComplete = space.overflows === overflows;
  }

  /** A shortest way from the start. */
  wayTo(vertex: Vertex): Edge[] {
    const edges: Edge[] = [];
    for (let edge = vertex.via; edge; edge = edge.from.via) edges.push(edge);
    return edges.reverse();
  }

  /** Takes the edges on the kernel again. A vertex keeps just one of its states, so only this gives one whole run. */
  stepsAlong(edges: readonly Edge[]): Step[] {
    const { space } = this;
    const steps = [space.start];
    for (const { label, to } of edges) {
      const state = known(steps.at(-1)).next;
      const moves = space.movesOf(state).filter((move) => move.label === label);
      const options = moves.length > 0 ? moves.flatMap((move) => space.take(state, move) ?? []) : space.passesOf(state);
      const step = options.find(({ move, next }) => move.label === label && space.keys.keyOf(next) === to.key);
      if (!step) break;
      steps.push(step);
    }
    return steps;
  }

  private vertexOf(state: State): Vertex {
    const key = this.space.keys.keyOf(state);
    let vertex = this.byKey.get(key);
    if (!vertex) {
      const index = this.vertices.length;
      vertex = {
        index,
        key,
        state,
        depth: index === 0 ? 0 : Infinity,
        via: undefined,
        isExpanded: false,
        isComplete: false,
        edges: [],
      };
      this.byKey.set(key, vertex);
      this.vertices.push(vertex);
    }
    return vertex;
  }
}
