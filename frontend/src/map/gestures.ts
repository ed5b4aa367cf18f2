/** Turns the pointer and the keyboard on a map into selections and zooms. */

import { useRef, useState } from "preact/hooks";
import { center, type Grid, nodeAt, nodeCount, nodesInside, type Point, rowAndCol } from "./grid";
import { clamp, fromPixel, pin, toPixel, type Viewport, WHOLE, type Zoom } from "./viewport";

export type Tool = "lasso" | "box" | "pan";
export interface Controls {
  tool: Tool;
  zoom: Zoom;
  onZoom: (zoom: Zoom) => void;
  onSelect?: (nodes: number[], add: boolean) => void;
}

const CLICK_PIXELS = 4;
const ARROWS: Record<string, Point> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

function pixelOf(event: MouseEvent): Point {
  const box = (event.currentTarget as Element).getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/** Returns the node under the pointer or the cursor (or -1), the outline being drawn, and handlers. */
export function useGestures(grid: Grid, view: Viewport, controls?: Controls) {
  const [pointed, setPointed] = useState(-1);
  const [outline, setOutline] = useState<Point[]>([]);
  const drag = useRef<{ trail: Point[]; grabbed: Point } | null>(null);
  const node = pointed < nodeCount(grid) ? pointed : -1;
  const under = (pixel: Point) => nodeAt(grid, ...fromPixel(view, pixel));
  const hold = (point: Point, pixel: Point, factor = 1) =>
    controls?.onZoom(pin(grid, view, point, pixel, controls.zoom[0] * factor));

  function shapeOf(trail: Point[]): Point[] {
    const [[x0, y0], [x1, y1]] = [trail[0], trail[trail.length - 1]];
    return controls?.tool === "box"
      ? [
          [x0, y0],
          [x1, y0],
          [x1, y1],
          [x0, y1],
        ]
      : trail;
  }

  function step(from: number, [right, down]: Point): void {
    const [row, col] = rowAndCol(grid, from);
    const next =
      clamp(row + down, 0, grid.rows - 1) * grid.cols + clamp(col + right, 0, grid.cols - 1);
    hold(center(grid, next), toPixel(view, center(grid, from)));
    setPointed(next);
  }

  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0 || !controls) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      drag.current = { trail: [pixelOf(event)], grabbed: fromPixel(view, pixelOf(event)) };
    },
    onPointerMove(event: PointerEvent) {
      const pixel = pixelOf(event);
      setPointed(drag.current ? -1 : under(pixel));
      if (!drag.current) return;
      drag.current.trail.push(pixel);
      if (controls?.tool === "pan") hold(drag.current.grabbed, pixel);
      else setOutline([...shapeOf(drag.current.trail)]);
    },
    onPointerUp(event: PointerEvent) {
      const trail = drag.current?.trail;
      drag.current = null;
      setOutline([]);
      if (!trail || !controls) return;
      const [x0, y0] = trail[0];
      if (trail.every(([x, y]) => Math.hypot(x - x0, y - y0) < CLICK_PIXELS)) {
        const clicked = under(trail[0]);
        controls.onSelect?.(clicked < 0 ? [] : [clicked], event.shiftKey);
      } else if (controls.tool !== "pan") {
        const polygon = shapeOf(trail).map((pixel) => fromPixel(view, pixel));
        controls.onSelect?.(nodesInside(grid, polygon), event.shiftKey);
      }
    },
    onPointerLeave: () => setPointed(-1),
    onBlur: () => setPointed(-1),
    // A plain wheel scrolls the page. A pinch arrives as a wheel with the control key.
    onWheel(event: WheelEvent) {
      if (!controls || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      const factor = Math.exp(-clamp(event.deltaY, -30, 30) / 100);
      hold(fromPixel(view, pixelOf(event)), pixelOf(event), factor);
    },
    onKeyDown(event: KeyboardEvent) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const { key } = event;
      const at = node < 0 ? Math.max(0, under([view.width / 2, view.height / 2])) : node;
      const point = center(grid, at);
      if (key in ARROWS) step(at, ARROWS[key]);
      else if (key === "Enter" || key === " ") controls?.onSelect?.([at], event.shiftKey);
      else if (key === "Escape") controls?.onSelect?.([], false);
      else if ("+=-".includes(key)) hold(point, toPixel(view, point), key === "-" ? 1 / 1.5 : 1.5);
      else if (key === "0") controls?.onZoom(WHOLE);
      else return;
      event.preventDefault();
    },
  };
  return { node, outline, handlers };
}
