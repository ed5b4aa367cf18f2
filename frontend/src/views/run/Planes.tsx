/** Every feature as a small map. Only the lines in sight are fetched and drawn. */

import { useMemo, useState } from "preact/hooks";
import * as api from "../../api/answers";
import type { Values } from "../../api/arrays";
import { SavePicture } from "../../export/save";
import { paintPixels } from "../../map/cells";
import { bounds } from "../../map/grid";
import { RampEnds } from "../../map/Legend";
import { MARK, picture, stroke } from "../../map/scene";
import { clamp } from "../../map/viewport";
import { useAnswer } from "../../state/answer";
import { route } from "../../state/route";
import { matches, Search } from "../../ui/Search";
import { px, useSize } from "../../ui/size";
import { Empty, Loaded } from "../../ui/states";
import { type Explorer, showOnMap } from "./explorer";
import { featureLayer } from "./readings";

export const ABOUT_PLANES =
  "The same map, colored by each feature. Features that go together are side by side.";
const LEAST_WIDTH = 140;
const PADDING = 18;
const TEXT_HEIGHT = 68;
/** Up to this many lines are shown whole. More scroll in a lower window. */
const MOST_LINES = 7;
const WINDOW_LINES = 4.3;

interface Tile {
  explorer: Explorer;
  width: number;
  height: number;
  /** A picture of the selection's outline, which all planes share. */
  overlay?: string;
}

/** Planes are images, since dozens of canvases would each be a layer and slow scrolling. */
function Plane({
  explorer: { grid },
  width,
  height,
  overlay,
  feature,
  values,
}: Tile & { feature: string; values: Values }) {
  const { view } = route.value;
  const layer = useMemo(() => featureLayer(feature, values), [values]);
  const image = useMemo(
    () =>
      picture(grid, width, height, (context, placed) =>
        paintPixels(context, { grid, colors: layer.colors, view: placed }),
      ),
    [layer, width, height],
  );
  return (
    <button
      type="button"
      class="plane"
      title={feature}
      aria-pressed={view.reading === "feature" && view.feature === feature}
      onClick={() => showOnMap({ reading: "feature", feature })}
    >
      <b class="clip" dir="auto">
        {feature}
      </b>
      <img src={image} alt="" width={width} height={height} />
      {overlay && <img src={overlay} alt="" width={width} height={height} />}
      <RampEnds layer={layer} />
    </button>
  );
}

function Line({ features, ...tile }: Tile & { features: string[] }) {
  const answer = useAnswer(() => api.planes(tile.explorer.run.id, features), []);
  if (answer.loading)
    return features.map((feature) => (
      <b class="plane clip quiet" dir="auto">
        {feature}
      </b>
    ));
  return (
    <Loaded answer={answer} waiting="">
      {(planes) =>
        planes.map((values, at) => <Plane {...tile} feature={features[at]} values={values} />)
      }
    </Loaded>
  );
}

export function Planes({ explorer }: { explorer: Explorer }) {
  const { summary, grid, selection } = explorer;
  const search = route.value.view.find;
  const { ref, width } = useSize<HTMLDivElement>();
  const [first, setFirst] = useState(0);
  const features = useMemo(() => {
    const ordered = summary.feature_order.map((index) => summary.features[index]);
    return ordered.filter((name) => matches(name, search));
  }, [summary, search]);

  const across = Math.max(1, Math.floor(width / LEAST_WIDTH));
  const box = bounds(grid);
  const tileWidth = Math.floor(width / across) - PADDING;
  const tileHeight = Math.round(tileWidth * clamp(box.height / box.width, 0.2, 1.1));
  const overlay = useMemo(
    () =>
      selection &&
      picture(grid, tileWidth, tileHeight, (context, placed) =>
        stroke(context, placed, selection.outline, 1.5, MARK),
      ),
    [selection, tileWidth, tileHeight],
  );
  const step = tileHeight + TEXT_HEIGHT;
  const lines = Math.ceil(features.length / across);
  const near = Array.from({ length: MOST_LINES + 1 }, (_, i) => first - 1 + i);

  return (
    <section class="card picture" aria-label="Component planes">
      <header>
        <div>
          <h2>Component planes</h2>
          <p class="hint">{ABOUT_PLANES}</p>
        </div>
        <Search label="Find a feature" part="find" />
        <SavePicture name="planes" />
      </header>
      <div
        ref={ref}
        class="scroller planes-window"
        style={{ maxHeight: px((lines > MOST_LINES ? WINDOW_LINES : lines) * step) }}
        onScroll={({ currentTarget }) => setFirst(Math.floor(currentTarget.scrollTop / step))}
      >
        <div style={{ height: px(lines * step) }} />
        {near
          .filter((line) => width && line >= 0 && line < lines)
          .map((line) => {
            const names = features.slice(line * across, (line + 1) * across);
            return (
              <div
                key={names.join("\n")}
                class="planes"
                style={{ top: px(line * step), "--across": across }}
              >
                <Line
                  explorer={explorer}
                  features={names}
                  width={tileWidth}
                  height={tileHeight}
                  overlay={overlay}
                />
              </div>
            );
          })}
      </div>
      {lines === 0 && <Empty>No feature has that in its name. Try fewer letters.</Empty>}
    </section>
  );
}
