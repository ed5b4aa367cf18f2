/** Paints a whole map: cells, then borders, rows, names and marks. */

import { type Context, paintCells } from "./cells";
import { fade } from "./colors";
import { center, type Grid, type Point } from "./grid";
import type { Layer } from "./layers";
import { toPixel, type Viewport } from "./viewport";

export interface Scene {
  grid: Grid;
  layer: Layer;
  borders?: Path2D;
  /** Each is written at its node, cut short where it would cover another. */
  names?: { node: number; text: string }[];
  points?: { node: number; text: string; color?: string }[];
  selection?: { chosen: Uint8Array; outline: Path2D };
  marked?: { node: number; text: string };
}

const INK = "#16161d";
const PAPER = "#ffffff";
const GOLDEN_ANGLE = 2.39996;
const font = (size: number, weight: number) => `${weight} ${size}px Inter, system-ui, sans-serif`;

/** Size and clear a canvas, and return a context that takes CSS pixels. */
export function blank(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  ratio = devicePixelRatio,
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

/** Stroke a path given in the grid's units, dark on light so that it shows on any color. */
export function strokeOnGrid(context: Context, view: Viewport, path: Path2D, width: number): void {
  context.save();
  context.translate(view.x, view.y);
  context.scale(view.scale, view.scale);
  for (const [color, times] of [
    [PAPER, 2],
    [INK, 1],
  ] as const) {
    context.strokeStyle = color;
    context.lineWidth = (width * times) / view.scale;
    context.stroke(path);
  }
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

/** Returns a function that writes text on a plate, unless that would cover an earlier one. */
function writer(context: Context, view: Viewport) {
  const taken: DOMRect[] = [];
  return (text: string, [x, y]: Point, height: number): boolean => {
    if (x < 0 || x > view.width) return false;
    const width = context.measureText(text).width + height * 0.6;
    const left = Math.max(0, Math.min(x - width / 2, view.width - width));
    const box = new DOMRect(left, y - height / 2, width, height);
    const covers = (other: DOMRect) =>
      box.left < other.right &&
      other.left < box.right &&
      box.top < other.bottom &&
      other.top < box.bottom;
    if (taken.some(covers)) return false;
    taken.push(box);
    context.beginPath();
    context.roundRect(box.x, box.y, width, height, height / 3);
    context.fillStyle = `${PAPER}e6`;
    context.fill();
    Object.assign(context, { fillStyle: INK, textAlign: "center", textBaseline: "middle" });
    context.fillText(text, left + width / 2, y + 0.5);
    return true;
  };
}

const cut = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length).trim()}…` : text;

/** Spread each node's rows over its cell, as a sunflower does its seeds. */
function spread(scene: Scene, view: Viewport) {
  return [...Map.groupBy(scene.points ?? [], (point) => point.node)].flatMap(([node, rows]) => {
    const [x, y] = center(scene.grid, node);
    return rows.map((row, i) => {
      const [far, angle] = [0.38 * Math.sqrt(i / rows.length), i * GOLDEN_ANGLE];
      return { ...row, at: toPixel(view, [x + far * Math.cos(angle), y + far * Math.sin(angle)]) };
    });
  });
}

export function paintScene(context: Context, scene: Scene, view: Viewport): void {
  const { grid, layer, selection } = scene;
  const colors = selection
    ? layer.colors.map((color, node) => (selection.chosen[node] ? color : fade(color, 0.4)))
    : layer.colors;
  paintCells(context, { grid, colors, view });
  if (scene.borders) strokeOnGrid(context, view, scene.borders, 1.25);
  if (selection) strokeOnGrid(context, view, selection.outline, 2.25);

  const rows = spread(scene, view);
  const radius = Math.min(5, Math.max(2, view.scale / 13));
  for (const { at, color } of rows) disc(context, at, radius, color ?? PAPER, INK);

  const write = writer(context, view);
  context.font = font(13, 600);
  for (const { node, text } of scene.names ?? []) {
    const at = toPixel(view, center(grid, node));
    [view.width / 20, 16, 3].some((length) => write(cut(text, length), at, 24));
  }
  // Labels would hide the map where rows crowd, so they wait for room, which zooming gives.
  if (view.scale ** 2 * colors.length > 4000 * rows.length) {
    context.font = font(10, 500);
    for (const { at, text } of rows) write(cut(text, 14), [at[0], at[1] - radius - 8], 13);
  }
  if (scene.marked) {
    const [x, y] = toPixel(view, center(grid, scene.marked.node));
    disc(context, [x, y], 8, "#e5235e", PAPER);
    context.font = font(13, 600);
    writer(context, view)(cut(scene.marked.text, 30), [x, y < 40 ? y + 24 : y - 24], 24);
  }
}
