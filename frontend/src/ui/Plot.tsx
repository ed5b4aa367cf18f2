import type { Data, Layout } from "plotly.js";
import { useEffect, useRef } from "preact/hooks";
import { report } from "../state/activity";
import { theme, themeColor } from "../state/theme";
import { useSize } from "./size";

export const MARGIN = { l: 38, r: 16, t: 20, b: 22 };
const SETTLE_MS = 200;
let loading: Promise<unknown> | undefined;

/** Plotly is large, so it is fetched apart from the page, and once. */
export function loadPlotly(): Promise<unknown> {
  loading ??= new Promise((onload, reject) => {
    const onerror = () => reject(new Error("The charts could not be loaded. Reload the page."));
    const script = document.createElement("script");
    document.head.append(Object.assign(script, { src: "plotly.min.js", onload, onerror }));
  });
  return loading;
}

/** Plotly reads some HTML in labels, so users' text must pass through here. */
export const plain = (text: string): string =>
  text.replace(/[&<>%]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export type Figure = () => { data: Data[]; layout: Partial<Layout> };

/** Draws `figure` soon after it changes, but not for every change in a quick series. */
export function Plot({ label, figure }: { label: string; figure: Figure }) {
  const { ref, width, height } = useSize<HTMLDivElement>();
  async function draw(): Promise<void> {
    await loadPlotly();
    if (!ref.current) return;
    const { data, layout } = figure();
    const axis = { gridcolor: themeColor("line"), zeroline: false, fixedrange: true };
    const look: Partial<Layout> = {
      width,
      height,
      margin: MARGIN,
      showlegend: false,
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: { family: "Inter, system-ui, sans-serif", size: 11, color: themeColor("quiet") },
      hoverlabel: {
        bgcolor: themeColor("surface"),
        font: { color: themeColor("ink") },
        namelength: -1,
      },
      ...layout,
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    };
    const config = { displayModeBar: false, showSendToCloud: false };
    await window.Plotly.react(ref.current, data, look, config);
  }
  const due = useRef<typeof draw | null>(null);
  useEffect(() => {
    if (!width) return;
    if (!due.current) {
      setTimeout(() => {
        due.current?.().catch(report);
        due.current = null;
      }, SETTLE_MS);
    }
    due.current = draw;
  }, [figure, width, height, theme.value]);
  useEffect(() => {
    const element = ref.current as HTMLElement;
    return () => window.Plotly?.purge(element);
  }, []);
  return <div ref={ref} class="plot" role="img" aria-label={label} />;
}
