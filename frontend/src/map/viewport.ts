/** Places a grid on a canvas: pixel = (x, y) + point × scale. */

import { bounds, type Grid, type Point } from "./grid";

export interface Viewport {
  width: number;
  height: number;
  scale: number;
  x: number;
  y: number;
}
/** The magnification, and the place in the middle as shares of the map's width and height. */
export type Zoom = readonly [times: number, across: number, down: number];

export const WHOLE: Zoom = [1, 0.5, 0.5];
const MARGIN = 2;
const MOST_ZOOM = 40;
export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

export function fit(grid: Grid, width: number, height: number, zoom = WHOLE): Viewport {
  const box = bounds(grid);
  const whole = Math.min((width - 2 * MARGIN) / box.width, (height - 2 * MARGIN) / box.height);
  const scale = Math.max(whole, 0.001) * zoom[0];
  const x = width / 2 - (box.left + zoom[1] * box.width) * scale;
  const y = height / 2 - (box.top + zoom[2] * box.height) * scale;
  return { width, height, scale, x, y };
}

export const toPixel = (view: Viewport, [x, y]: Point): Point => [
  view.x + x * view.scale,
  view.y + y * view.scale,
];
export const fromPixel = (view: Viewport, [x, y]: Point): Point => [
  (x - view.x) / view.scale,
  (y - view.y) / view.scale,
];

/** The nearest zoom that does not leave the map. */
export function within([wanted, across, down]: Zoom): Zoom {
  const times = clamp(wanted, 1, MOST_ZOOM);
  const share = (at: number) => clamp(at, 0.5 / times, 1 - 0.5 / times);
  return [times, share(across), share(down)];
}

/** The zoom that puts a point of the grid at a pixel. */
export function pin(grid: Grid, view: Viewport, point: Point, pixel: Point, wanted: number): Zoom {
  const box = bounds(grid);
  const times = clamp(wanted, 1, MOST_ZOOM);
  const scale = fit(grid, view.width, view.height).scale * times;
  return within([
    times,
    (point[0] - box.left - (pixel[0] - view.width / 2) / scale) / box.width,
    (point[1] - box.top - (pixel[1] - view.height / 2) / scale) / box.height,
  ]);
}
