/** Color scales. A color is packed as a canvas stores a pixel: 0xAABBGGRR. */

import { interpolateMagma, interpolateViridis, interpolateYlGnBu } from "d3-scale-chromatic";
import type { Values } from "../api/arrays";

/** A translucent gray, which suits both themes. */
export const EMPTY = 0x22998888;

// Paul Tol's light and muted schemes, both made for color-blind readers.
const CATEGORIES =
  "#77aadd #ee8866 #44bb99 #eedd88 #ffaabb #99ddff #bbcc33 #aa4499 #999933 #cc6677 #117733 #882255".split(
    " ",
  );

export const CATEGORY_COUNT = CATEGORIES.length;
export const categoryColor = (index: number): string => CATEGORIES[index % CATEGORY_COUNT];

/** Pack `#rrggbb` or `rgb(r, g, b)`. */
export function pack(color: string): number {
  const hex = color.startsWith("#");
  const parts = color.match(hex ? /\w\w/g : /\d+/g) ?? [];
  const [r, g, b] = parts.map((part) => Number.parseInt(part, hex ? 16 : 10));
  return (0xff000000 | (b << 16) | (g << 8) | r) >>> 0;
}

export const css = (color: number): string =>
  `rgba(${color & 255},${(color >> 8) & 255},${(color >> 16) & 255},${(color >>> 24) / 255})`;

export const fade = (color: number, opacity: number): number =>
  ((Math.round((color >>> 24) * opacity) << 24) | (color & 0xffffff)) >>> 0;

export function blend(from: number, to: number, share: number): number {
  let mixed = 0;
  for (let shift = 0; shift < 32; shift += 8) {
    mixed |= (((from >>> shift) & 255) * (1 - share) + ((to >>> shift) & 255) * share) << shift;
  }
  return mixed >>> 0;
}

const ramp = (color: (at: number) => string) =>
  Uint32Array.from({ length: 256 }, (_, i) => pack(color(i / 255)));

export const RAMPS = {
  value: ramp(interpolateViridis),
  distance: ramp((at) => interpolateMagma(0.12 + 0.86 * at)),
  count: ramp((at) => interpolateYlGnBu(0.15 + 0.7 * at)),
};

const QUANTILE_SAMPLE = 2000;

/**
 * The values at evenly spaced places of a ramp: none if all are missing, one if all are equal.
 * They are equal steps, or quartiles where equal steps would give most nodes one color.
 */
export function stopsOf(values: Values): number[] {
  let [low, high] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  if (low > high) return [];
  if (high - low <= 2e-7 * Math.abs(high)) return [low];
  const stride = Math.ceil(values.length / QUANTILE_SAMPLE);
  const sample = Float64Array.from(
    { length: values.length / stride },
    (_, i) => values[i * stride],
  );
  const sorted = sample.filter((value) => !Number.isNaN(value)).sort();
  const shares = [0.25, 0.5, 0.75];
  const quartiles = [low, ...shares.map((at) => sorted[Math.floor(at * sorted.length)]), high];
  const skewed = Math.abs((quartiles[2] - low) / (high - low) - 0.5) > 0.32;
  if (skewed && new Set(quartiles).size === quartiles.length) return quartiles;
  return [low, ...shares.map((at) => low + at * (high - low)), high];
}

export function colorize(values: Values, stops: number[], colors: Uint32Array): Uint32Array {
  const result = new Uint32Array(values.length);
  const steps = stops.length - 1;
  for (let node = 0; node < values.length; node++) {
    const value = values[node];
    let step = 0;
    while (step < steps - 1 && value > stops[step + 1]) step++;
    const within = (value - stops[step]) / (stops[step + 1] - stops[step]);
    const at = steps > 0 ? (step + within) / steps : 0.5;
    result[node] = Number.isNaN(value) ? EMPTY : colors[Math.round(at * 255)];
  }
  return result;
}
