/** Paints the cells: as smooth shapes while they are few, and else pixel by pixel. */

import { blend, css } from "./colors";
import { center, corners, type Grid, nodeAt, nodeCount, type Point, parentOf } from "./grid";
import { toPixel, type Viewport } from "./viewport";

export interface Cells {
  grid: Grid;
  colors: Uint32Array;
  view: Viewport;
}
export type Context = CanvasRenderingContext2D;

const MOST_SHAPES = 3000;
const KEPT_RASTERS = 4;

function fillCell(context: Context, grid: Grid, [x, y]: Point, size: number, color: number): void {
  const drawn = size - Math.min(3, size / 22);
  context.beginPath();
  for (const [right, down] of corners(grid)) context.lineTo(x + right * drawn, y + down * drawn);
  context.fillStyle = css(color);
  context.fill();
}

interface Raster {
  nodes: Int32Array;
  image: ImageData;
}
const rasters = new Map<string, Raster>();

/** The node at each pixel. It changes only with the grid or the view, so frames share it. */
function rasterOf({ grid, view }: Cells, { width, height }: HTMLCanvasElement): Raster {
  const key = JSON.stringify([grid, view, width]);
  const known = rasters.get(key);
  if (known) return known;
  const nodes = new Int32Array(width * height);
  const pixel = view.width / width;
  for (let i = 0, row = 0.5; row < height; row++) {
    const y = (row * pixel - view.y) / view.scale;
    for (let col = 0.5; col < width; col++) {
      nodes[i++] = nodeAt(grid, (col * pixel - view.x) / view.scale, y);
    }
  }
  const raster = { nodes, image: new ImageData(width, height) };
  rasters.set(key, raster);
  for (const old of [...rasters.keys()].slice(0, -KEPT_RASTERS)) rasters.delete(old);
  return raster;
}

export function paintPixels(context: Context, cells: Cells): void {
  const { nodes, image } = rasterOf(cells, context.canvas);
  const { colors } = cells;
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < nodes.length; i++) pixels[i] = nodes[i] < 0 ? 0 : colors[nodes[i]];
  context.putImageData(image, 0, 0);
}

export function paintCells(context: Context, cells: Cells): void {
  const { grid, colors, view } = cells;
  const visible = Math.min(nodeCount(grid), (view.width * view.height) / view.scale ** 2);
  if (visible > MOST_SHAPES) {
    paintPixels(context, cells);
    return;
  }
  const shows = (at: number, side: number) => at > -view.scale && at < side + view.scale;
  colors.forEach((color, node) => {
    const at = toPixel(view, center(grid, node));
    if (shows(at[0], view.width) && shows(at[1], view.height)) {
      fillCell(context, grid, at, view.scale, color);
    }
  });
}

/** A subdivision at `progress` from 0 to 1: each node starts as its parent, and slides out of it. */
export function paintGrowth(context: Context, old: Cells, cells: Cells, progress: number): void {
  const { grid, view } = cells;
  const eased = progress * progress * (3 - 2 * progress);
  const mix = (from: number, to: number) => from + (to - from) * eased;
  const parents = cells.colors.map((_, node) => parentOf(grid, node, old.grid));
  const colors = cells.colors.map((color, node) => blend(old.colors[parents[node]], color, eased));
  if (nodeCount(grid) > MOST_SHAPES) {
    paintCells(context, { grid, view, colors });
    return;
  }
  colors.forEach((color, node) => {
    const [x0, y0] = toPixel(old.view, center(old.grid, parents[node]));
    const [x1, y1] = toPixel(view, center(grid, node));
    fillCell(context, grid, [mix(x0, x1), mix(y0, y1)], mix(old.view.scale, view.scale), color);
  });
}
