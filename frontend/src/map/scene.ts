/** Paints a whole map: cells, then borders, rows, names and marks. */

import { type Context, paintCells } from "./cells";
import { fade } from "./colors";
import { center, type Grid, type Point } from "./grid";
import type { Layer } from "./layers";
import { INK, PAPER, writer } from "./plates";
import { fit, toPixel, type Viewport } from "./viewport";

export interface Scene {
  grid: Grid;
  layer: Layer;
  borders?: Path2D;
  /** Each is written at its node, as far as it fits in a width of `room` nodes. */
  names?: { node: number; room: number; number: number; name: string }[];
  points?: { node: number; text: string; color?: string }[];
  selection?: { chosen: Uint8Array; outline: Path2D };
  marked?: { node: number; text: string };
}

export const MARK = "#e5235e";
const LEAST_NAME_WIDTH = 80;
const AREA_PER_NAME = 16_000;
const AREA_PER_LABEL = 3000;
const ALWAYS_LABELED = 60;
const GOLDEN_ANGLE = 2.39996;

/** Size and clear a canvas, and return a context that takes CSS pixels. */
export function blank(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  ratio: number,
): Context {
  const [wide, high] = [width, height].map((side) => Math.max(1, Math.round(side * ratio)));
  if (canvas.width !== wide || canvas.height !== high) {
    Object.assign(canvas, { width: wide, height: high });
  }
  const context = canvas.getContext("2d") as Context;
  context.reset();
  context.scale(ratio, ratio);
  context.lineCap = "round";
  context.lineJoin = "round";
  return context;
}

const easel = document.createElement("canvas");
easel.getContext("2d", { willReadFrequently: true });

/** Paint on a whole grid at twice the given size, and return the PNG as a data URL. */
export function picture(
  grid: Grid,
  width: number,
  height: number,
  paint: (context: Context, view: Viewport) => void,
): string {
  paint(blank(easel, width, height, 2), fit(grid, width, height));
  return easel.toDataURL();
}

/** Stroke a path given in the grid's units. */
export function stroke(
  context: Context,
  view: Viewport,
  path: Path2D,
  width: number,
  color: string,
): void {
  context.save();
  context.translate(view.x, view.y);
  context.scale(view.scale, view.scale);
  Object.assign(context, { strokeStyle: color, lineWidth: width / view.scale });
  context.stroke(path);
  context.restore();
}

function disc(context: Context, [x, y]: Point, radius: number, fill: string, edge: string): void {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, {
    fillStyle: fill,
    strokeStyle: edge,
    lineWidth: Math.max(1, radius / 4),
  });
  context.fill();
  context.stroke();
}

/** Spread each node's rows over its cell, as a sunflower does its seeds. */
function spread(scene: Scene, view: Viewport) {
  return [...Map.groupBy(scene.points ?? [], (point) => point.node)].flatMap(([node, rows]) => {
    const [x, y] = center(scene.grid, node);
    return rows.map((row, i) => {
      const far = rows.length > 1 ? 0.34 * Math.sqrt((i + 0.4) / rows.length) : 0;
      const angle = i * GOLDEN_ANGLE;
      return { ...row, at: toPixel(view, [x + far * Math.cos(angle), y + far * Math.sin(angle)]) };
    });
  });
}

export function paintScene(context: Context, scene: Scene, view: Viewport, ink = INK): void {
  const { grid, layer, selection, names = [] } = scene;
  const colors = selection
    ? layer.colors.map((color, node) => (selection.chosen[node] ? color : fade(color, 0.4)))
    : layer.colors;
  paintCells(context, { grid, colors, view });
  if (scene.borders) stroke(context, view, scene.borders, 2, ink);
  if (selection) {
    stroke(context, view, selection.outline, 4.5, PAPER);
    stroke(context, view, selection.outline, 2.25, INK);
  }

  const rows = spread(scene, view);
  const radius = Math.min(4, Math.max(2, view.scale / 13));
  for (const { at, color } of rows) disc(context, at, radius, color ?? PAPER, INK);

  const write = writer(context, view.width);
  // Text would hide a crowded map, so it waits for the room that zooming gives.
  const area = view.scale ** 2 * colors.length;
  for (const { node, room, number, name } of names) {
    const plate = { at: toPixel(view, center(grid, node)), size: 12, width: room * view.scale };
    const lines = `${number} · ${name}`.split(/(?<=,) /);
    if (
      area < AREA_PER_NAME * names.length ||
      plate.width < LEAST_NAME_WIDTH ||
      !write({ ...plate, lines })
    ) {
      write({ ...plate, lines: [`${number}`] });
    }
  }
  if (rows.length <= ALWAYS_LABELED || area > AREA_PER_LABEL * rows.length) {
    for (const { at, text } of rows) {
      write({ lines: [text], at: [at[0], at[1] - radius - 8], size: 10, width: 90 });
    }
  }
  if (scene.marked) {
    const [x, y] = toPixel(view, center(grid, scene.marked.node));
    disc(context, [x, y], 8, MARK, PAPER);
    const at: Point = [x, y < 40 ? y + 24 : y - 24];
    writer(context, view.width)({ lines: [scene.marked.text], at, size: 13, width: 240 });
  }
}
