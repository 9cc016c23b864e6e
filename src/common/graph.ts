import { at } from "./collections";

export type Edge = readonly [from: number, to: number];

/** Nodes in the order in which a depth-first walk from `start` finishes them. It keeps its own stack. */
function finishOrder(start: number, unwalked: number[][], seen: Uint8Array, finished: number[]): number[] {
  const stack = [start];
  seen[start] = 1;
  while (stack.length > 0) {
    const next = at(unwalked, at(stack, stack.length - 1)).pop();
    if (next === undefined) finished.push(stack.pop() as number);
    else if (!seen[next]) {
      seen[next] = 1;
      stack.push(next);
    }
  }
  return finished;
}

/** A number per node, equal for nodes that can reach each other. An edge is on a cycle if its ends have one number. */
export function strongComponents(nodeCount: number, edges: readonly Edge[]): Int32Array {
  const forward = Array.from({ length: nodeCount }, (): number[] => []);
  const backward = Array.from({ length: nodeCount }, (): number[] => []);
  for (const [from, to] of edges) {
    at(forward, from).push(to);
    at(backward, to).push(from);
  }
  const order: number[] = [];
  const seen = new Uint8Array(nodeCount);
  for (let node = 0; node < nodeCount; node++) if (!seen[node]) finishOrder(node, forward, seen, order);
  const components = new Int32Array(nodeCount);
  seen.fill(0);
  for (const node of order.reverse()) {
    if (!seen[node]) for (const member of finishOrder(node, backward, seen, [])) components[member] = node;
  }
  return components;
}
