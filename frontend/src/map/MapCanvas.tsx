import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { GROWTH_MS } from "../state/pace";
import { theme, themeColor } from "../state/theme";
import { px, useSize } from "../ui/size";
import { type Cells, paintGrowth } from "./cells";
import { type Controls, useGestures } from "./gestures";
import { center, corners, nodeCount, type Point, rowAndCol } from "./grid";
import { resolution } from "./resolution";
import { blank, paintScene, type Scene } from "./scene";
import { fit, toPixel } from "./viewport";

interface Props {
  scene: Scene;
  controls?: Controls;
  /** More lines for a node's tooltip. */
  details?: (node: number) => ComponentChildren;
}

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** A map that fills its parent. When its grid gets finer, the new nodes grow out of the old. */
export function MapCanvas({ scene, controls, details }: Props) {
  const { grid, layer } = scene;
  const { ref, width, height } = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const shown = useRef<Cells | null>(null);
  const growth = useRef<{ from: Cells; start: number } | null>(null);
  const ink = useMemo(() => themeColor("ink"), [theme.value]);
  const ratio = resolution();
  const zoom = controls?.zoom;
  const view = useMemo(() => fit(grid, width, height, zoom), [grid, width, height, zoom]);
  const { node, outline, handlers } = useGestures(grid, view, controls);

  useLayoutEffect(() => {
    if (!width) return;
    const cells = { grid, colors: layer.colors, view };
    const from = shown.current;
    if (from && nodeCount(from.grid) !== nodeCount(grid)) {
      const grows = nodeCount(from.grid) < nodeCount(grid) && !stillness.matches;
      growth.current = grows ? { from, start: performance.now() } : null;
    }
    shown.current = cells;
    let request = 0;
    function paint(): void {
      const context = blank(canvas.current as HTMLCanvasElement, width, height, ratio);
      const progress = (performance.now() - (growth.current?.start ?? -Infinity)) / GROWTH_MS;
      if (growth.current && progress < 1) {
        paintGrowth(context, growth.current.from, cells, progress);
        request = requestAnimationFrame(paint);
      } else paintScene(context, scene, view, ink);
    }
    paint();
    return () => cancelAnimationFrame(request);
  }, [scene, view, ink, ratio]);

  const [x, y] = toPixel(view, center(grid, Math.max(node, 0)));
  const cell = corners(grid).map(([dx, dy]): Point => [x + dx * view.scale, y + dy * view.scale]);
  const [row, col] = rowAndCol(grid, node);
  const reach = Math.min(view.scale / 2, 40) + 10;
  return (
    <div
      ref={ref}
      class={`map tool-${controls?.tool}`}
      role="application"
      aria-label={`Map of ${grid.rows} × ${grid.cols} nodes: ${layer.title}`}
      aria-description="Arrow keys move between nodes, Enter selects, plus and minus zoom."
      tabIndex={0}
      {...handlers}
    >
      <canvas ref={canvas} />
      <svg aria-hidden="true">
        {node >= 0 && <polygon class="pointed" points={cell.join(" ")} />}
        {outline.length > 0 && <polygon class="lasso" points={outline.join(" ")} />}
      </svg>
      <div aria-live="polite">
        {node >= 0 && (
          <div
            class="tooltip"
            style={{
              ...(x > width / 2 ? { right: px(width - x + reach) } : { left: px(x + reach) }),
              ...(y > height / 2 ? { bottom: px(height - y) } : { top: px(y) }),
            }}
          >
            <span class="quiet">
              Node at row {row}, column {col}
            </span>
            <span>
              <bdi>{layer.title}</bdi>: <b dir="auto">{layer.describe(node)}</b>
            </span>
            {details?.(node)}
          </div>
        )}
      </div>
    </div>
  );
}
