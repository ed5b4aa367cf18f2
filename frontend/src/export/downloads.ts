import * as api from "../api/answers";
import type { Explorer } from "../views/run/explorer";
import { save, stem } from "./save";

/** The file gets the clusters in view, even if the view came from a link. */
export async function saveMap({ run, k }: Explorer, format: api.MapFormat): Promise<void> {
  await api.editClusters(run.id, { k });
  save(`${stem(run.name)}-map.${format}`, await api.mapFile(run.id, format));
}

export async function saveRows(
  { run, source, files, k }: Explorer,
  format: api.RowFormat,
  nodes?: number[],
): Promise<void> {
  const { name } = files.value?.find(({ id }) => id === source.data) ?? run;
  const file = await api.rowsFile(source, format, { nodes, k });
  save(`${stem(name)}-${nodes ? "selection" : "rows"}.${format}`, file);
}
