import { outliers } from "../../api/answers";
import type { Schema } from "../../api/client";
import { deleteNewData } from "../../api/library";
import { Savable } from "../../export/save";
import { attempt } from "../../state/activity";
import { useAnswer } from "../../state/answer";
import { Meter } from "../../ui/Bars";
import { count, percent, plural } from "../../ui/format";
import { IconButton } from "../../ui/Icon";
import { Loaded, Notices } from "../../ui/states";
import { Upload, type useUpload } from "../prepare/Upload";
import { type Explorer, showData } from "./explorer";
import { OddRows } from "./OutliersPanel";
import { ClusterNumber } from "./Profile";

function Shares({ clusters }: { clusters: Schema["Cluster"][] }) {
  const top = Math.max(...clusters.flatMap(({ share, training_share }) => [share, training_share]));
  return (
    <Savable
      title="Which clusters grew or shrank"
      name="cluster shares"
      about="Each cluster's share of the training rows, in gray, and of the new rows."
    >
      {clusters.map(({ id, name, share, training_share: before }) => {
        const points = Math.round(100 * share) - Math.round(100 * before);
        return (
          <div class="stack tight share">
            <div class="row">
              <ClusterNumber id={id} />
              <bdi class="clip" title={name}>
                {name}
              </bdi>
              <span class="tag push">
                {points === 0 ? "steady" : points > 0 ? "grew" : "shrank"}: {percent(before)} →{" "}
                {percent(share)}
              </span>
            </div>
            <Meter gray share={before / top} />
            <Meter share={share / top} />
          </div>
        );
      })}
    </Savable>
  );
}

function Misfits({ explorer }: { explorer: Explorer }) {
  const answer = useAnswer(() => outliers(explorer.source, {}), [explorer.source]);
  return (
    <Loaded answer={answer} waiting="Finding the rows that fit nowhere…">
      {({ flagged, share, training_share, columns, rows }) => (
        <>
          <div>
            <h3>
              {plural(flagged, "row")} {flagged === 1 ? "fits" : "fit"} nowhere
            </h3>
            <p class="hint">
              Outliers are {percent(share)} of the new rows, and were {percent(training_share)} of
              the training rows.
              {flagged > rows.length && ` These are the oddest ${count(rows.length)}.`}
            </p>
          </div>
          <OddRows
            explorer={explorer}
            columns={columns}
            rows={rows.filter(({ outlier }) => outlier)}
          />
        </>
      )}
    </Loaded>
  );
}

/** Says whose rows the page shows, once there is a choice. */
export function DataChoice({ explorer: { run, source, files } }: { explorer: Explorer }) {
  if (!files.value?.length && !source.data) return null;
  return (
    <select
      aria-label="The rows shown"
      value={source.data ?? ""}
      onChange={({ currentTarget }) => showData(currentTarget.value || undefined)}
    >
      <option value="">{run.dataset_id ? "Training rows" : "The map alone"}</option>
      {files.value?.map(({ id, name }) => (
        <option value={id}>{name}</option>
      ))}
    </select>
  );
}

export function NewDataPanel({
  explorer,
  upload,
}: {
  explorer: Explorer;
  upload: ReturnType<typeof useUpload>;
}) {
  const { source, clustering, overview, files } = explorer;
  const file = files.value?.find(({ id }) => id === source.data);
  function remove(id: string): void {
    showData();
    attempt(() => deleteNewData(source.run, id).then(files.reload));
  }
  return (
    <>
      {file && !upload.busy && !upload.error && (
        <>
          <div class="row">
            <h2 class="clip">
              <bdi>{file.name}</bdi>
            </h2>
            <span class="tag">{plural(file.rows, "row")}</span>
            <span class="push" />
            <IconButton
              icon="trash"
              label="Remove this file from the map"
              onClick={() => remove(file.id)}
            />
          </div>
          <Notices notices={overview.value?.notices ?? []} />
          <Loaded answer={clustering} waiting="Counting the rows…">
            {({ clusters }) => <Shares clusters={clusters} />}
          </Loaded>
          <Misfits explorer={explorer} />
        </>
      )}
      <Upload
        key="upload"
        upload={upload}
        title={file ? "Drop another table" : "Drop a second table"}
      >
        See where its rows land, which clusters grew or shrank, and which rows fit nowhere. The map
        does not change.
      </Upload>
    </>
  );
}
