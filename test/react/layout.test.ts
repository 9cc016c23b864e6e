import fc from "fast-check";
import { expect, test } from "vitest";
import { diagramsByWorkType, wholeDiagram } from "../../src/react/graph/diagram";
import { type Drawing, draw } from "../../src/react/graph/layout";
import { randomRun, seeded } from "../support/random-run";

/** Points all along a path of cubic curves. */
function pointsOn(path: string): number[][] {
  const numbers = path.match(/-?[\d.]+/g).map(Number);
  const points = [];
  for (let start = 0; start + 8 <= numbers.length; start += 6) {
    for (let t = 0; t <= 1; t += 1 / 32) {
      const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
      points.push(
        [0, 1].map((axis) => weights.reduce((sum, w, index) => sum + w * numbers[start + 2 * index + axis], 0)),
      );
    }
  }
  return points;
}

function faultsOf({ nodes, edges }: Drawing): string[] {
  const isWithin = ([x, y], box, marginPx) =>
    Math.abs(x - box.x - box.width / 2) < box.width / 2 + marginPx &&
    Math.abs(y - box.y - box.height / 2) < box.height / 2 + marginPx;
  return edges.flatMap(({ from, to, path }) => {
    const points = pointsOn(path);
    const hiding = nodes.filter((node) => points.some((point) => isWithin(point, node, -1)));
    const ends = [points[0], points.at(-1)].map((point) => nodes.find((node) => isWithin(point, node, 1))?.id);
    return [
      ...hiding.map(({ id }) => `${from} to ${to} runs behind ${id}`),
      ...(ends[0] === from && ends[1] === to ? [] : [`${from} to ${to} joins ${ends}`]),
    ];
  });
}

test("each edge joins its two nodes, and runs behind none", () => {
  const widths = fc.array(fc.nat(40), { minLength: 1, maxLength: 7 });
  const property = fc.property(randomRun, widths, fc.constantFrom("LR", "TB"), ({ factory }, lengths, direction) => {
    for (const diagram of [wholeDiagram(factory), ...diagramsByWorkType(factory)]) {
      const nodes = diagram.nodes.map((node, index) => ({
        ...node,
        label: "x".repeat(lengths[index % lengths.length]),
      }));
      expect(faultsOf(draw({ ...diagram, nodes }, direction))).toEqual([]);
    }
  });
  fc.assert(property, seeded(25));
});
