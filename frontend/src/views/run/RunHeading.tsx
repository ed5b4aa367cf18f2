import { useState } from "preact/hooks";
import type { Schema } from "../../api/client";
import { isActive, renameRun, stopRun } from "../../api/library";
import { saveMap, saveRows } from "../../export/downloads";
import { TakeAway } from "../../export/TakeAway";
import { attempt } from "../../state/activity";
import { link } from "../../state/route";
import { Editable } from "../../ui/Editable";
import { count } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import type { Explorer } from "./explorer";
import { DataChoice } from "./NewDataPanel";
import { describeRun, describeTraining } from "./run";

type Run = Schema["Run"];

export const againLink = (run: Run): string => link(`dataset/${run.dataset_id}`, { again: run.id });

export function RunHeading({
  run,
  explorer,
  reload,
}: {
  run: Run;
  explorer?: Explorer;
  reload: () => void;
}) {
  const [taking, setTaking] = useState(false);
  const progress = run.epochs
    ? `training, epoch ${count(run.epoch)} of ${count(run.epochs)}`
    : run.status;
  const facts = isActive(run) ? [progress] : [describeRun(run), describeTraining(run)];
  return (
    <div class="heading">
      <div>
        <Editable
          what="the run"
          name={run.name}
          onRename={(name) => name && attempt(() => renameRun(run.id, name).then(reload))}
        >
          <h1 class="clip">
            <bdi>{run.name}</bdi>
          </h1>
        </Editable>
        <p class="hint clip">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {explorer && <DataChoice explorer={explorer} />}
      {isActive(run) && (
        <button
          type="button"
          title="Stop training, and keep the map so far"
          onClick={() => attempt(() => stopRun(run.id).then(reload))}
        >
          <Icon name="stop" /> Stop
        </button>
      )}
      {run.dataset_id && !isActive(run) && (
        <a class="button" href={againLink(run)}>
          <Icon name="again" /> Train again
        </a>
      )}
      {explorer?.hasRows && (
        <button
          type="button"
          title="Download every row with its cluster, as CSV"
          onClick={() => attempt(() => saveRows(explorer, "csv"))}
        >
          <Icon name="download" /> Rows
        </button>
      )}
      {explorer && (
        <>
          <button
            type="button"
            title="Download the map as .npz"
            onClick={() => attempt(() => saveMap(explorer, "npz"))}
          >
            <Icon name="download" /> Map
          </button>
          <button type="button" class="primary" onClick={() => setTaking(true)}>
            Report and more
          </button>
          {taking && <TakeAway explorer={explorer} onClose={() => setTaking(false)} />}
        </>
      )}
    </div>
  );
}
