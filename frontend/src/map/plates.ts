/** Text on the map, on plates that do not cover each other. */

import type { Context } from "./cells";
import type { Point } from "./grid";
import { clamp } from "./viewport";

export const INK = "#16161d";
export const PAPER = "#ffffff";

interface Plate {
  lines: string[];
  at: Point;
  size: number;
  /** Longer lines are cut. */
  width: number;
}

function cut(context: Context, text: string, width: number): string {
  const letters = [...text].slice(0, 80);
  const written = () => (letters.join("") === text ? text : `${letters.join("").trim()}…`);
  while (letters.length > 2 && context.measureText(written()).width > width) letters.pop();
  return written();
}

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Returns a function that writes a plate if it has room, and says whether it did. */
export function writer(context: Context, edge: number): (plate: Plate) => boolean {
  const taken: DOMRect[] = [];
  return ({ lines, at: [x, y], size, width }) => {
    if (x < 0 || x > edge) return false;
    context.font = `${size > 10 ? 600 : 500} ${size}px Inter, system-ui, sans-serif`;
    const texts = lines.map((line) => cut(context, line, width));
    const [step, pad] = [size * 1.25, size - 9];
    const wide = Math.max(...texts.map((text) => context.measureText(text).width)) + 4 * pad;
    const high = texts.length * step + 2 * pad;
    const box = new DOMRect(
      clamp(x - wide / 2, 0, edge - wide),
      Math.max(0, y - high / 2),
      wide,
      high,
    );
    if (taken.some((other) => overlap(box, other))) return false;
    taken.push(box);
    context.beginPath();
    context.roundRect(box.x, box.y, wide, high, size / 2);
    context.fillStyle = `${PAPER}e6`;
    context.fill();
    Object.assign(context, { fillStyle: INK, textAlign: "center", textBaseline: "middle" });
    texts.forEach((text, line) => {
      context.fillText(text, box.x + wide / 2, box.y + pad + (line + 0.55) * step);
    });
    return true;
  };
}
