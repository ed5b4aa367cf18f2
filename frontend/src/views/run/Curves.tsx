import type { Data } from "plotly.js";
import { useCallback } from "preact/hooks";
import type { Frame } from "../../api/frames";
import { Savable } from "../../export/save";
import { themeColor } from "../../state/theme";
import { number } from "../../ui/format";
import { type Figure, MARGIN, Plot, plain } from "../../ui/Plot";
import { px } from "../../ui/size";
import { levelsOf } from "./PlayerBar";
import { sizeOf } from "./run";

const METRICS = {
  quantization_error: ["Quantization error", "The mean distance from a row to its node. "],
  clusters: ["Cluster count", "The groups that the map suggests."],
  topographic_error: [
    "Topographic error",
    "The share of rows whose two best nodes are not neighbors.",
  ],
  label_clusters: [
    "Label patches",
    "The connected patches that the label's values form. Fewer is tidier.",
  ],
};
type Metric = keyof typeof METRICS;
export const RUN_COLORS = ["accent", "warm"];

interface Series {
  name: string;
  frames: Frame[];
}

/** How far training has come, from 0 to 1. */
export const progressOf = (frame: Frame): number =>
  (frame.epoch - 1) / Math.max(1, frame.epochs - 1);

/** One run is drawn by epoch, with its levels marked; two are drawn by share of their training. */
function figureOf(metric: Metric, runs: Series[]): ReturnType<Figure> {
  const alone = runs.length === 1;
  const data = runs.map(
    ({ name, frames }, index): Data => ({
      x: frames.map((frame) => (alone ? frame.epoch : progressOf(frame))),
      y: frames.map((frame) => frame[metric]),
      name: plain(name),
      hovertemplate: alone ? "%{y:.3~r}<extra></extra>" : "%{y:.3~r}",
      mode: frames.length > 1 ? "lines" : "markers",
      line: { color: themeColor(RUN_COLORS[index]), dash: index ? "dot" : "solid" },
    }),
  );
  const levels = alone ? levelsOf(runs[0].frames) : [];
  const range = alone ? [1, Math.max(2, runs[0].frames[0].epochs)] : [0, 1];
  const annotations = levels.map((first) => ({
    x: first.epoch,
    y: 1,
    yref: "paper" as const,
    xanchor: "left" as const,
    yanchor: "bottom" as const,
    text: levels.length > 6 ? `${first.rows}` : sizeOf(first),
    font: { size: 10 },
    showarrow: false,
  }));
  const tickvals = levels.length > 1 ? levels.map(({ epoch }) => epoch) : undefined;
  return {
    data,
    layout: {
      annotations,
      hovermode: "x unified",

      xaxis: { range, tickvals, tickformat: alone ? ",d" : ".0%" },
      yaxis: { rangemode: "tozero", nticks: 4, ticksuffix: " " },
    },
  };
}

interface Props {
  runs: Series[];
  /** The frame that each run shows. */
  shown: Frame[];
  /** Where the playhead stands, from 0 to 1. */
  progress: number;
}

function Curve({ metric, runs, shown, progress }: Props & { metric: Metric }) {
  const [title, about] = METRICS[metric];
  const figure = useCallback(
    () => figureOf(metric, runs),
    runs.map(({ frames }) => frames),
  );
  const left = `calc(${MARGIN.l}px + ${progress} * (100% - ${MARGIN.l + MARGIN.r}px))`;
  return (
    <Savable
      title={title}
      about={about}
      name={`${title.toLowerCase()} curve`}
      value={shown.map((frame) => number(frame[metric])).join(" vs ")}
    >
      <div class="curve">
        <Plot label={`${title} through training`} figure={figure} />
        <div
          class="playhead off-picture"
          style={{ left, top: px(MARGIN.t), bottom: px(MARGIN.b) }}
        />
      </div>
    </Savable>
  );
}

export function Curves(props: Props) {
  const metrics = Object.keys(METRICS) as Metric[];
  return (
    <div class="stack curves">
      {metrics
        .filter((metric) => props.shown.every((frame) => frame[metric] !== null))
        .map((metric) => (
          <Curve key={metric} metric={metric} {...props} />
        ))}
    </div>
  );
}
