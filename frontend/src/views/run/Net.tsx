import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { unpack, type Values } from "../../api/arrays";
import type { Schema } from "../../api/client";
import type { Context } from "../../map/cells";
import { resolution } from "../../map/resolution";
import { blank } from "../../map/scene";
import { theme, themeColor } from "../../state/theme";
import { useSize } from "../../ui/size";

type Frame = Schema["Frame"];
const MOST_LINES = 25;
const PAD = 10;

/** Evenly spaced indices, with the first and the last. More lines would hide the rows. */
function spaced(count: number): number[] {
  const length = Math.min(count, MOST_LINES);
  return Array.from({ length }, (_, i) => Math.round((i * (count - 1)) / Math.max(1, length - 1)));
}

/** Scales one axis of the points to 0–1, leaving the farthest few outside. */
function scaleOf(points: Values, axis: number): (value: number) => number {
  const sorted = points.filter((_, i) => i % 2 === axis).sort();
  const spare = Math.floor(sorted.length / 200);
  const [low, high] = [sorted[spare], sorted[sorted.length - 1 - spare]];
  return (value) => (high > low ? (value - low) / (high - low) : 0.5);
}

function traceNet(
  context: Context,
  frame: Frame,
  place: (xy: Values, i: number) => [number, number],
) {
  const nodes = unpack(frame.projection);
  const [rows, cols] = [spaced(frame.rows), spaced(frame.cols)];
  const lines = [
    ...rows.map((row) => cols.map((col) => row * frame.cols + col)),
    ...cols.map((col) => rows.map((row) => row * frame.cols + col)),
  ];
  context.beginPath();
  for (const line of lines) {
    context.moveTo(...place(nodes, line[0]));
    for (const node of line) context.lineTo(...place(nodes, node));
  }
}

/** The nodes as a net over sampled rows, in the rows' first two principal components. */
export function Net({ frame, sample }: { frame: Frame; sample: Schema["Array"] }) {
  const { ref, width, height } = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const ratio = resolution();
  const points = useMemo(() => unpack(sample), [sample]);
  const [across, up] = useMemo(() => [scaleOf(points, 0), scaleOf(points, 1)], [points]);

  useLayoutEffect(() => {
    const context = blank(canvas.current as HTMLCanvasElement, width, height, ratio);
    const place = (xy: Values, i: number): [number, number] => [
      PAD + across(xy[2 * i]) * (width - 2 * PAD),
      height - PAD - up(xy[2 * i + 1]) * (height - 2 * PAD),
    ];
    const dot = points.length > 600 ? 2.5 : 4;
    Object.assign(context, { fillStyle: themeColor("warm"), globalAlpha: 0.55 });
    for (let i = 0; i < points.length / 2; i++) {
      const [x, y] = place(points, i);
      context.fillRect(x - dot / 2, y - dot / 2, dot, dot);
    }
    Object.assign(context, { strokeStyle: themeColor("accent"), globalAlpha: 0.9, lineWidth: 1 });
    traceNet(context, frame, place);
    context.stroke();
  }, [frame, points, width, height, ratio, theme.value]);

  return (
    <div ref={ref} class="net" role="img" aria-label="The net of nodes over a sample of the rows">
      <canvas ref={canvas} />
    </div>
  );
}
