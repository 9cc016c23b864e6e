import { Graph, layout, type Point } from "@dagrejs/dagre";
import { FONT_FAMILY } from "../shared/font";
import type { Diagram, DiagramEdge, DiagramNode } from "./diagram";

export interface Box {
  /** Of its top left corner. */
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface PlacedEdge extends DiagramEdge {
  readonly path: string;
  readonly middle: Point;
}

export interface Drawing {
  readonly title: string | undefined;
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly (DiagramNode & Box)[];
  readonly edges: readonly PlacedEdge[];
}

type Direction = "LR" | "TB";

/** Past these, laying a diagram out would freeze the page: dagre adds a node wherever an edge passes a rank. */
const MAX_NODES = 200;
const MAX_NODES_TIMES_EDGES = 20_000;
const MAX_TEXT_WIDTH_PX = 280;
const MARGIN_PX = 6;
const NAME_FONT = `600 13px ${FONT_FAMILY}`;
const NOTE_FONT = `11px ${FONT_FAMILY}`;

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text: string, font: string): number {
  if (!ruler) return MAX_TEXT_WIDTH_PX;
  ruler.font = font;
  return Math.min(MAX_TEXT_WIDTH_PX, Math.ceil(ruler.measureText(text).width) + 2);
}

/** Must agree with graph.css. */
function sizeOf(node: DiagramNode): { width: number; height: number } {
  const nameWidth = textWidth(node.label, NAME_FONT);
  if (node.kind === "place") return { width: nameWidth + 48, height: 28 };
  const width = Math.max(nameWidth, ...node.notes.map((note) => textWidth(note, NOTE_FONT))) + 20;
  const height = 26 + 14 * node.notes.length;
  return node.isLogical ? { width, height } : { width: Math.max(width, 96), height: height + 22 };
}

/** Rounds each corner, from the middle of one segment to the middle of the next. */
function smoothPath(points: readonly Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${x},${y}`;
    return `L${(before.x + x) / 2},${(before.y + y) / 2}Q${x},${y} ${(x + after.x) / 2},${(y + after.y) / 2}`;
  });
  return parts.join("");
}

function extentOf(positions: readonly number[], laidOut = 0): [start: number, length: number] {
  const start = positions.reduce((least, position) => Math.min(least, position - MARGIN_PX), 0);
  const end = positions.reduce((most, position) => Math.max(most, position + MARGIN_PX), Math.max(0, laidOut));
  return [start, end - start];
}

export function canBeDrawn({ nodes, edges }: Diagram): boolean {
  return nodes.length <= MAX_NODES && nodes.length * edges.length <= MAX_NODES_TIMES_EDGES;
}

export function draw({ title, nodes, edges }: Diagram, direction: Direction): Drawing {
  const graph = new Graph();
  graph.setGraph({ rankdir: direction, nodesep: 14, edgesep: 12, ranksep: 36, marginx: MARGIN_PX, marginy: MARGIN_PX });
  for (const node of nodes) graph.setNode(node.id, sizeOf(node));
  for (const { from, to, kinds, labels } of edges) {
    const isMainRoute = kinds[0] === "input" || kinds[0] === "accepted";
    const room = labels.length > 0 && { width: textWidth(labels.join(", "), NOTE_FONT), height: 14, labelpos: "c" };
    graph.setEdge(from, to, { weight: isMainRoute ? 4 : 1, ...room });
  }
  layout(graph);
  const boxes = nodes.map((node) => {
    const { x, y, width, height } = graph.node(node.id);
    return { ...node, x: x - width / 2, y: y - height / 2, width, height };
  });
  const routes = edges.map((edge) => {
    const { points, x = 0, y = 0 } = graph.edge(edge.from, edge.to);
    return { edge, points: points as Point[], middle: { x, y } };
  });
  // The size that dagre gives leaves out the edges that go round the outside.
  const corners = [
    ...boxes.flatMap(({ x, y, width, height }) => [
      { x, y },
      { x: x + width, y: y + height },
    ]),
    ...routes.flatMap(({ points }) => points),
  ];
  const [left, width] = extentOf(
    corners.map(({ x }) => x),
    graph.graph().width,
  );
  const [top, height] = extentOf(
    corners.map(({ y }) => y),
    graph.graph().height,
  );
  const shift = ({ x, y }: Point): Point => ({ x: x - left, y: y - top });
  return {
    title,
    width,
    height,
    nodes: boxes.map((box) => ({ ...box, ...shift(box) })),
    edges: routes.map(({ edge, points, middle }) => ({
      ...edge,
      path: smoothPath(points.map(shift)),
      middle: shift(middle),
    })),
  };
}
