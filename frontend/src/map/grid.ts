/** Where nodes are drawn. Neighbors lie one unit apart, and node 0 is at the top left. */

export interface Grid {
  rows: number;
  cols: number;
  hexagonal: boolean;
}
export type Point = readonly [x: number, y: number];

const TIP = 1 / Math.sqrt(3);
const HEXAGON: Point[] = [
  [0, -TIP],
  [0.5, -TIP / 2],
  [0.5, TIP / 2],
  [0, TIP],
  [-0.5, TIP / 2],
  [-0.5, -TIP / 2],
];
const SQUARE: Point[] = [
  [-0.5, -0.5],
  [0.5, -0.5],
  [0.5, 0.5],
  [-0.5, 0.5],
];

export const gridOf = (map: { rows: number; cols: number; topology: string }): Grid => ({
  rows: map.rows,
  cols: map.cols,
  hexagonal: map.topology === "hexagonal",
});
export const nodeCount = (grid: Grid): number => grid.rows * grid.cols;
export const corners = (grid: Grid): Point[] => (grid.hexagonal ? HEXAGON : SQUARE);
const spacing = (grid: Grid): number => (grid.hexagonal ? 1.5 * TIP : 1);
const shift = (grid: Grid, row: number): number => (grid.hexagonal && row & 1 ? 0.5 : 0);

export const rowAndCol = (grid: Grid, node: number): [number, number] => [
  Math.floor(node / grid.cols),
  node % grid.cols,
];

export function center(grid: Grid, node: number): Point {
  const [row, col] = rowAndCol(grid, node);
  return [col + shift(grid, row), row * spacing(grid)];
}

/** The smallest box around every cell. */
export function bounds(grid: Grid): { left: number; top: number; width: number; height: number } {
  const top = corners(grid)[0][1];
  const width = grid.cols + (grid.rows > 1 ? shift(grid, 1) : 0);
  return { left: -0.5, top, width, height: (grid.rows - 1) * spacing(grid) - 2 * top };
}

/** The node whose cell holds a point, or -1. */
export function nodeAt(grid: Grid, x: number, y: number): number {
  const step = spacing(grid);
  const above = Math.floor(y / step);
  let node = -1;
  let least = Infinity;
  for (let row = above; row <= above + 1; row++) {
    const across = x - shift(grid, row);
    const col = Math.round(across);
    const distance = (across - col) ** 2 + (y - row * step) ** 2;
    if (distance >= least) continue;
    least = distance;
    const inside = row >= 0 && row < grid.rows && col >= 0 && col < grid.cols;
    node = inside ? row * grid.cols + col : -1;
  }
  return node;
}

/** The node of a coarser grid at a node's place, when both cover the same area. */
export function parentOf(grid: Grid, node: number, coarser: Grid): number {
  const [row, col] = rowAndCol(grid, node);
  const place = (at: number, from: number, to: number) => Math.floor(((at + 0.5) / from) * to);
  return place(row, grid.rows, coarser.rows) * coarser.cols + place(col, grid.cols, coarser.cols);
}

/** The nodes whose centers lie in a polygon. */
export function nodesInside(grid: Grid, polygon: Point[]): number[] {
  const nodes = [];
  for (let row = 0; row < grid.rows; row++) {
    const y = row * spacing(grid);
    const crossings = polygon.flatMap(([x0, y0], i) => {
      const [x1, y1] = polygon[(i + 1) % polygon.length];
      return y0 > y === y1 > y ? [] : x0 + ((y - y0) / (y1 - y0)) * (x1 - x0);
    });
    for (let col = 0; col < grid.cols; col++) {
      const passed = crossings.filter((x) => x < col + shift(grid, row));
      if (passed.length % 2) nodes.push(row * grid.cols + col);
    }
  }
  return nodes;
}

/** The cell edges between nodes of different groups. Beyond the map, the group is `outside`. */
export function borders(grid: Grid, groups: ArrayLike<number>, outside?: number): Path2D {
  const path = new Path2D();
  const shape = corners(grid);
  for (let node = 0; node < groups.length; node++) {
    const [x, y] = center(grid, node);
    for (let side = 0; side < shape.length; side++) {
      const from = shape[side];
      const to = shape[(side + 1) % shape.length];
      const other = nodeAt(grid, x + from[0] + to[0], y + from[1] + to[1]);
      const beyond = other < 0 ? outside : groups[other];
      if (other > node || beyond === undefined || beyond === groups[node]) continue;
      path.moveTo(x + from[0], y + from[1]);
      path.lineTo(x + to[0], y + to[1]);
    }
  }
  return path;
}

/** For each group, the node farthest inside it, and how many nodes wide the group is there. */
export function roomiest(grid: Grid, groups: ArrayLike<number>): { node: number; room: number }[] {
  /** How far each node's group reaches on both sides of it, along one axis. */
  function reach(step: number): Int32Array {
    const [before, after] = [new Int32Array(groups.length), new Int32Array(groups.length)];
    const joined = (node: number) =>
      groups[node] === groups[node + step] && (step === grid.cols || (node + 1) % grid.cols > 0);
    for (let node = 0, back = groups.length - 1; back >= 0; node++, back--) {
      before[node] = joined(node - step) ? before[node - step] + 1 : 1;
      after[back] = joined(back) ? after[back + step] + 1 : 1;
    }
    return before.map((count, node) => Math.min(count, after[node]));
  }
  const [across, down] = [reach(1), reach(grid.cols)];
  const best: number[] = [];
  const depth = (node: number) => across[node] ** 2 * down[node];
  for (let node = 0; node < groups.length; node++) {
    const group = groups[node];
    if (best[group] === undefined || depth(node) > depth(best[group])) best[group] = node;
  }
  return best.map((node) => ({ node, room: 2 * across[node] }));
}
