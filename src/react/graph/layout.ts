import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Diagram, DiagramEdge, DiagramNode } from "./diagram";
import { type Box, type Direction, routesOf } from "./routes";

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

/** Past these, laying a diagram out would freeze the page: dagre adds a node wherever an edge passes a rank. */
const MAX_NODES = 200;
const MAX_NODES_TIMES_EDGES = 20_000;
const MAX_TEXT_WIDTH_PX = 280;
const MARGIN_PX = 6;
const [NAME_PX, BOLD_NAME_PX, NOTE_PX] = [13, 14.5, 11];
const LETTER_WIDTHS_EM: readonly (readonly [RegExp, number])[] = [
  [/[iljtfr.,:;' -]/, 0.4],
  [/[mwMW]/, 0.98],
  [/[A-Z]/, 0.75],
  [/[ -\u10ff]/, 0.64],
];

/** Reckoned, not measured, so that a server and a browser lay it out alike. */
function textWidth(text: string, sizePx: number): number {
  const widthOf = (letter: string): number => LETTER_WIDTHS_EM.find(([kind]) => kind.test(letter))?.[1] ?? 1.1;
  const widthEm = [...text].reduce((sum, letter) => sum + widthOf(letter), 0);
  return Math.min(MAX_TEXT_WIDTH_PX, Math.ceil(widthEm * sizePx));
}

/** Must agree with graph.css. */
function sizeOf(node: DiagramNode): { width: number; height: number } {
  const nameWidth = textWidth(node.label, node.kind === "place" ? NAME_PX : BOLD_NAME_PX);
  if (node.kind === "place") return { width: nameWidth + 44, height: 28 };
  const width = Math.max(nameWidth, ...node.notes.map((note) => textWidth(note, NOTE_PX))) + 20;
  const height = 26 + 14 * node.notes.length;
  return node.isLogical ? { width, height } : { width: Math.max(width, 96), height: height + 22 };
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
  graph.setGraph({ rankdir: direction, nodesep: 14, edgesep: 12, ranksep: 40, marginx: MARGIN_PX, marginy: MARGIN_PX });
  for (const node of nodes) graph.setNode(node.id, sizeOf(node));
  for (const { from, to, kinds, labels } of edges) {
    const isMainRoute = kinds[0] === "input" || kinds[0] === "accepted";
    const room = labels.length > 0 && { width: textWidth(labels.join(", "), NOTE_PX), height: 14, labelpos: "c" };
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
  const placed = boxes.map((box) => ({ ...box, ...shift(box) }));
  const ways = routes.map(({ edge, points }) => ({ ...edge, points: points.map(shift) }));
  const paths = routesOf(new Map(placed.map((node) => [node.id, node])), ways, direction);
  return {
    title,
    width,
    height,
    nodes: placed,
    edges: routes.map(({ edge, middle }, index) => ({ ...edge, path: paths[index] ?? "", middle: shift(middle) })),
  };
}
