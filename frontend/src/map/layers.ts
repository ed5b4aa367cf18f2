/** Turns per-node values into what is drawn: a color for each node, a legend and a tooltip line. */

import type { Values } from "../api/arrays";
import { number, percent } from "../ui/format";
import { categoryColor, colorize, EMPTY, fade, pack, stopsOf } from "./colors";

export interface Layer {
  title: string;
  colors: Uint32Array;
  key: { ramp: Uint32Array; stops: number[] } | { names: string[] };
  describe: (node: number) => string;
}

const NO_ROWS = "no rows here";

/** NaN marks a node with no rows. */
export function rampLayer(
  title: string,
  values: Values,
  ramp: Uint32Array,
  stops = stopsOf(values),
): Layer {
  return {
    title,
    colors: colorize(values, stops, ramp),
    key: { ramp, stops },
    describe: (node) => (Number.isNaN(values[node]) ? NO_ROWS : number(values[node])),
  };
}

/** A negative code marks a node with no rows. A lower purity gives a paler color. */
export function categoryLayer(
  title: string,
  codes: ArrayLike<number>,
  names: string[],
  purity?: ArrayLike<number>,
): Layer {
  const palette = names.map((_, code) => pack(categoryColor(code)));
  const color = (code: number, node: number) =>
    code < 0 ? EMPTY : fade(palette[code], purity ? 0.15 + 0.85 * purity[node] ** 2 : 1);
  const share = (node: number) => (purity ? ` (${percent(purity[node])})` : "");
  return {
    title,
    colors: Uint32Array.from(codes, color),
    key: { names },
    describe: (node) => (codes[node] < 0 ? NO_ROWS : names[codes[node]] + share(node)),
  };
}
