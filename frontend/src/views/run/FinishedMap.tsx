import { useMemo } from "preact/hooks";
import * as api from "../../api/answers";
import { unpack } from "../../api/arrays";
import { categoryColor } from "../../map/colors";
import { nodeCount } from "../../map/grid";
import type { Layer } from "../../map/layers";
import type { Scene } from "../../map/scene";
import { useAnswer } from "../../state/answer";
import { indexIn, route, setView } from "../../state/route";
import { plural } from "../../ui/format";
import { IconButton } from "../../ui/Icon";
import { Loaded } from "../../ui/states";
import type { Explorer } from "./explorer";
import { MapView } from "./MapView";
import * as readings from "./readings";

const MOST_POINTS = 500;

interface Props {
  explorer: Explorer;
  reading: readings.Reading;
  /** The feature or the label column that the reading shows. */
  column: string;
}

async function layerOf({ explorer, reading, column }: Props): Promise<Layer | undefined> {
  const { source, summary, overview, clustering } = explorer;
  switch (reading) {
    case "clusters":
      return clustering.value && readings.clusterLayer(clustering.value);
    case "umatrix":
      return readings.uMatrixLayer(summary);
    case "hits":
      return readings.hitsLayer((overview.value ?? summary).hits, source.data && "New rows");
    case "feature":
      return readings.featureLayer(column, (await api.planes(source.run, [column]))[0]);
    case "label":
      return readings.labelLayer(await api.labelPlane(source, column));
    case "purity":
      return readings.purityLayer(await api.labelPlane(source, column));
    case "error":
      return overview.value && readings.errorLayer(overview.value);
  }
}

/** A small table's rows. Under a label reading, each has its own label's color and name. */
function usePoints({ source, overview }: Explorer, layer: Layer | undefined, label?: string) {
  const small = (overview.value?.samples ?? Infinity) <= MOST_POINTS;
  const page = useAnswer(small && (() => api.rows(source, { limit: MOST_POINTS })), [
    overview.value?.samples,
    source,
  ]).value;
  return useMemo(() => {
    const at = page?.columns.indexOf(label as string) ?? -1;
    const names = layer && "names" in layer.key ? layer.key.names : [];
    return page?.rows.flatMap(({ node, id, cells }) => {
      const code = names.indexOf(cells[at]?.trim() as string);
      const text = overview.value?.id_column ? id : (cells[at] ?? id);
      return node === null
        ? []
        : { node, id, text, color: code < 0 ? undefined : categoryColor(code) };
    });
  }, [page, layer, label]);
}

/** The row that was clicked, or else the best match of the search. */
function useMarked({ grid, match }: Explorer): Scene["marked"] {
  const { mark, row = "" } = route.value.view;
  const clicked = indexIn(mark, nodeCount(grid));
  const found = match?.rows[0];
  return useMemo(() => {
    if (clicked !== undefined) return { node: clicked, text: row };
    return found?.node == null ? undefined : { node: found.node, text: found.id };
  }, [clicked, row, found]);
}

export function FinishedMap(props: Props) {
  const { explorer, reading, column } = props;
  const { grid, summary, overview, clustering, clusterMarks, selection } = explorer;
  const hidden = route.value.view.points === "off";
  const basis = reading === "clusters" ? clustering : overview;
  const answer = useAnswer(() => layerOf(props), [reading, column, basis.version]);
  const layer = answer.value;
  const points = usePoints(
    explorer,
    layer,
    reading === "label" ? column : (summary.label ?? undefined),
  );
  const marked = useMarked(explorer);
  const hits = useMemo(() => unpack((overview.value ?? summary).hits), [overview.value]);
  const scene = useMemo(
    () =>
      layer && {
        grid,
        layer,
        borders: reading === "umatrix" ? undefined : clusterMarks?.borders,
        names: reading === "clusters" ? clusterMarks?.names : undefined,
        points: hidden ? undefined : points,
        selection,
        marked,
      },
    [layer, clusterMarks, points, hidden, selection, marked],
  );

  function details(node: number) {
    const ids = points?.filter((point) => point.node === node).map(({ id }) => id) ?? [];
    const listed = ids.slice(0, 6).join(", ") + (ids.length > 6 ? ", …" : "");
    return (
      <span>
        {plural(hits[node], "row")}
        {listed && ": "}
        <bdi class="quiet">{listed}</bdi>
      </span>
    );
  }

  return (
    <Loaded answer={{ ...(basis.error ? basis : answer), value: scene }} waiting="Drawing the map…">
      {(shown) => (
        <MapView scene={shown} onSelect={explorer.select} details={details}>
          {points && (
            <IconButton
              icon="points"
              label="Show rows as points"
              pressed={!hidden}
              onClick={() => setView({ points: hidden ? undefined : "off" })}
            />
          )}
        </MapView>
      )}
    </Loaded>
  );
}
