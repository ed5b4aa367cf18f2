/** What every view of a finished map shares: its answers, and the one selection. */

import { useMemo } from "preact/hooks";
import * as api from "../../api/answers";
import { unpack } from "../../api/arrays";
import type { Schema } from "../../api/client";
import { newData } from "../../api/library";
import { borders, type Grid, gridOf, nodeCount, roomiest } from "../../map/grid";
import type { Scene } from "../../map/scene";
import { useAnswer } from "../../state/answer";
import { fromRanges, toRanges } from "../../state/ranges";
import { indexIn, route, setView } from "../../state/route";

const membersOf = (clustering: Schema["Clustering"], id: number): number[] =>
  Array.from(unpack(clustering.nodes)).flatMap((cluster, node) => (cluster === id ? node : []));

function drawClusters(
  grid: Grid,
  clustering: Schema["Clustering"],
): Pick<Scene, "borders" | "names"> {
  const of = unpack(clustering.nodes);
  const places = roomiest(grid, of);
  const names = clustering.clusters.map(({ id, name }) => ({
    ...places[id],
    number: id,
    name,
  }));
  return { borders: borders(grid, of), names };
}

function drawSelection(grid: Grid, nodes: number[]): Scene["selection"] {
  const chosen = new Uint8Array(nodeCount(grid));
  for (const node of nodes) chosen[node] = 1;
  return { chosen, outline: borders(grid, chosen, 0) };
}

/** `summary` is undefined until the run has a map, and so is the result. */
export function useExplorer(run: Schema["Run"], summary?: Schema["MapSummary"]) {
  const { view } = route.value;
  const source: api.Source = { run: run.id, data: view.data };
  const hasRows = Boolean(view.data ?? run.dataset_id);
  const wanted = indexIn(view.k);
  const overview = useAnswer(!!summary && hasRows && (() => api.overview(source)), [source]);
  const clustering = useAnswer(!!summary && (() => api.clusters(source, wanted)), [source, wanted]);
  const search = () => api.rows(source, { search: view.q, limit: 1 });
  const match = useAnswer(!!summary && hasRows && !!view.q && search, [source, view.q]).value;
  const files = useAnswer(!!summary && (() => newData(run.id)), [source]);

  const grid = useMemo(() => summary && gridOf(summary), [summary]);
  const cut = clustering.value;
  const picked = cut?.clusters.find(({ id }) => id === indexIn(view.cluster));
  const nodes = useMemo(() => {
    if (cut && picked) return membersOf(cut, picked.id);
    return grid ? fromRanges(view.nodes ?? "", nodeCount(grid)) : [];
  }, [picked, view.nodes, grid]);
  const selection = useMemo(
    () => (grid && nodes.length ? drawSelection(grid, nodes) : undefined),
    [nodes],
  );
  const clusterMarks = useMemo(() => grid && cut && drawClusters(grid, cut), [cut]);

  /** Adding a node that is already selected removes it. */
  function select(chosen: number[], add = false): void {
    const all = new Set([...(add ? nodes : []), ...chosen]);
    if (add && chosen.length === 1 && nodes.includes(chosen[0])) all.delete(chosen[0]);
    const tab = all.size ? "selection" : view.tab === "selection" ? undefined : view.tab;
    setView({ nodes: toRanges(all) || undefined, cluster: undefined, page: undefined, tab });
  }

  if (!summary || !grid) return undefined;
  const k = cut?.k;
  return {
    run,
    summary,
    grid,
    source,
    hasRows,
    files,
    match,
    overview,
    clustering,
    k,
    clusterMarks,
    picked,
    nodes,
    selection,
    select,
  };
}

export type Explorer = NonNullable<ReturnType<typeof useExplorer>>;

export function pickCluster(id: number): void {
  setView({ cluster: id, nodes: undefined, page: undefined, tab: "selection" });
}

/** Show some changes to the finished map's view, and bring the map into sight. */
export function showOnMap(changes: Parameters<typeof setView>[0]): void {
  setView({ ...changes, frame: undefined, play: undefined });
  scrollTo({ top: 0, behavior: "smooth" });
}

export const markRow = (row: Schema["Row"]): void =>
  showOnMap({ mark: row.node ?? undefined, row: row.id });

/** Explore some new data, or with no id the training rows again. */
export function showData(data?: string): void {
  const cleared = {
    label: undefined,
    sort: undefined,
    page: undefined,
    mark: undefined,
    q: undefined,
  };
  setView({ ...cleared, data, reading: data && "hits" });
}
