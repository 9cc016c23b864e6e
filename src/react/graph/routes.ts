import type { Point } from "@dagrejs/dagre";
import { groupsOf } from "../common/groups";

export type Direction = "LR" | "TB";

export interface Box {
  /** Of its top left corner. */
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** An edge with dagre's points: its two ends, and one wherever it passes a rank or the gap between two. */
interface Way {
  readonly from: string;
  readonly to: string;
  readonly labels: readonly string[];
  readonly points: readonly Point[];
}

/** One end of an edge, and the point that it heads for. */
interface End {
  readonly id: string;
  readonly box: Box;
  readonly towards: Point;
}

const MAX_PORT_GAP_PX = 9;

const middleOf = ({ x, width }: Box): number => Math.round(x + width / 2);
const sideOf = ({ box, towards }: End): number => (towards.x > middleOf(box) ? 1 : -1);

/** Where each end meets its node: side by side, in the order that keeps them from crossing. */
function portsOf(ends: readonly End[]): Map<End, Point> {
  const ports = new Map<End, Point>();
  for (const sharing of groupsOf(ends, (end) => `${sideOf(end)} ${end.id}`).values()) {
    for (const [index, end] of sharing.sort((a, b) => a.towards.y - b.towards.y).entries()) {
      const { x, y, width, height } = end.box;
      const gapPx = Math.min(MAX_PORT_GAP_PX, (0.7 * height) / sharing.length);
      const offsetPx = (index - (sharing.length - 1) / 2) * gapPx;
      ports.set(end, { x: sideOf(end) > 0 ? x + width : x, y: y + height / 2 + offsetPx });
    }
  }
  return ports;
}

/** For ranks that run from left to right. */
function pointsOf(boxes: ReadonlyMap<string, Box>, ways: readonly Way[]): Point[][] {
  const ranks = groupsOf(boxes.values(), middleOf);
  const reaches = new Map([...ranks].map(([x, rank]) => [x, Math.max(...rank.map(({ width }) => width / 2))]));
  const endOf = (id: string, towards: Point | undefined): End[] => {
    const box = boxes.get(id);
    return box && towards ? [{ id, box, towards }] : [];
  };
  const ends = ways.map(({ from, to, points }) => [...endOf(from, points[1]), ...endOf(to, points.at(-2))]);
  const ports = portsOf(ends.flat());
  const leaving = (end: End): Point[] => {
    const [port = end.towards, x] = [ports.get(end), middleOf(end.box)];
    return [port, { x: x + sideOf(end) * (reaches.get(x) ?? 0), y: port.y }];
  };
  return ways.map(({ points, labels }, index) => {
    const [first, last] = ends[index] ?? [];
    if (!first || !last) return [];
    const passing = points.slice(1, -1).flatMap(({ x, y }) => {
      const reach = reaches.get(Math.round(x));
      if (reach === undefined) return labels.length > 0 ? [{ x, y }] : [];
      return [-1, 1].map((side) => ({ x: x + side * sideOf(first) * reach, y }));
    });
    return [...leaving(first), ...passing, ...leaving(last).reverse()];
  });
}

/**
 * An SVG path for each edge. dagre keeps a lane free for it in every rank, but its points cut the corners of wide
 * nodes. These paths run straight through each rank and bend only between two, where there is no node.
 */
export function routesOf(boxes: ReadonlyMap<string, Box>, ways: readonly Way[], direction: Direction): string[] {
  const turned = ({ x, y }: Point): Point => (direction === "LR" ? { x, y } : { x: y, y: x });
  const turnedBox = (box: Box): Box =>
    direction === "LR" ? box : { ...turned(box), width: box.height, height: box.width };
  const text = (point: Point): string =>
    Object.values(turned(point))
      .map((px) => Number(px.toFixed(1)))
      .join();
  return pointsOf(
    new Map([...boxes].map(([id, box]) => [id, turnedBox(box)])),
    ways.map((way) => ({ ...way, points: way.points.map(turned) })),
  ).map((points) =>
    points
      .map((point, index) => {
        const before = points[index - 1];
        if (!before) return `M${text(point)}`;
        if (Math.abs(point.x - before.x) < 1) return "";
        const x = (before.x + point.x) / 2;
        return `C${text({ x, y: before.y })} ${text({ x, y: point.y })} ${text(point)}`;
      })
      .join(""),
  );
}
