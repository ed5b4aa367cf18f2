import { expect, test } from "vitest";
import {
  center,
  corners,
  type Grid,
  nodeAt,
  nodeCount,
  nodesInside,
  parentOf,
  roomiest,
} from "./grid";
import { fit, fromPixel, pin, toPixel } from "./viewport";

const GRIDS: Grid[] = [true, false].flatMap((hexagonal) =>
  [
    [1, 1],
    [1, 6],
    [7, 1],
    [4, 9],
  ].map(([rows, cols]) => ({ rows, cols, hexagonal })),
);
const nodesOf = (grid: Grid) => [...Array(nodeCount(grid)).keys()];

test.each(GRIDS)("a cell holds the points up to its corners, all on the canvas: %o", (grid) => {
  const view = fit(grid, 300, 200);
  for (const node of nodesOf(grid)) {
    const [x, y] = center(grid, node);
    for (const [right, down] of corners(grid)) {
      expect(nodeAt(grid, x + 0.99 * right, y + 0.99 * down)).toBe(node);
      expect(nodeAt(grid, x + 1.01 * right, y + 1.01 * down)).not.toBe(node);
      const [across, below] = toPixel(view, [x + right, y + down]);
      expect(Math.min(across, below, 300 - across, 200 - below)).toBeGreaterThan(0);
    }
  }
});

test("a lasso takes the centers inside it, and none in its hollow", () => {
  const grid = { rows: 3, cols: 3, hexagonal: false };
  const cup = [
    [-1, -1],
    [0.5, -1],
    [0.5, 1.5],
    [1.5, 1.5],
    [1.5, -1],
    [3, -1],
    [3, 3],
    [-1, 3],
  ] as const;
  expect(nodesInside(grid, [...cup])).toEqual([0, 2, 3, 5, 6, 7, 8]);
});

test("a node that survives a subdivision is its own parent", () => {
  const [coarse, fine] = [5, 9].map((side) => ({ rows: side, cols: side, hexagonal: false }));
  const survivors = nodesOf(coarse).map((node) => 18 * Math.floor(node / 5) + 2 * (node % 5));
  expect(survivors.map((node) => parentOf(fine, node, coarse))).toEqual(nodesOf(coarse));
});

test("a name goes in the middle of its group's largest patch", () => {
  const groups = [1, 0, 1, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1];
  expect(roomiest({ rows: 3, cols: 5, hexagonal: false }, groups)[1]).toEqual({ node: 8, room: 4 });
});

test("zooming keeps the point under the pointer", () => {
  const grid = { rows: 20, cols: 30, hexagonal: true };
  const view = fit(grid, 600, 350);
  const point = fromPixel(view, [250, 120]);
  const [x, y] = toPixel(fit(grid, 600, 350, pin(grid, view, point, [250, 120], 3)), point);
  expect(Math.hypot(x - 250, y - 120)).toBeLessThan(1e-6);
});
