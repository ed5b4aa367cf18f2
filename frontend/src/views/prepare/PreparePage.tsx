import { useEffect, useRef, useState } from "preact/hooks";
import type { Schema } from "../../api/client";
import * as api from "../../api/library";
import { report } from "../../state/activity";
import { useAction, useAnswer } from "../../state/answer";
import { plural } from "../../ui/format";
import { loadPlotly } from "../../ui/Plot";
import { Loaded, Notices, Problem } from "../../ui/states";
import { useTitle } from "../../ui/title";
import { Columns } from "./Columns";
import { ReadingForm } from "./ReadingForm";
import { SettingsCard } from "./SettingsCard";

type Dataset = Schema["Dataset"];

function Preview({ dataset }: { dataset: Dataset }) {
  const preview = useAnswer(() => api.preview(dataset.id, 6), [dataset.options]);
  return (
    <Loaded answer={preview} waiting="Loading the first rows…">
      {({ columns, rows }) => (
        <section class="scroller" aria-label="The first rows" tabIndex={0}>
          <table class="cells">
            <thead>
              <tr>
                {columns.map((name) => (
                  <th dir="auto">{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((cells) => (
                <tr>
                  {cells.map((cell) => (
                    <td dir="auto">{cell}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      )}
    </Loaded>
  );
}

function Prepare({ first }: { first: Dataset }) {
  const [dataset, setDataset] = useState(first);
  // Edits go one after another. Training waits for those under way, and is off if the last fails.
  const pending = useRef<Promise<unknown> | null>(null);
  function send(edit: Schema["DatasetEdit"]): Promise<unknown> {
    const sent: Promise<unknown> = Promise.allSettled([pending.current])
      .then(() => api.editDataset(dataset.id, edit))
      .then(setDataset)
      .finally(() => {
        if (pending.current === sent) pending.current = null;
      });
    pending.current = sent;
    return sent;
  }
  const reread = useAction(send);
  const features = dataset.columns.filter(({ role }) => role === "feature").length;
  return (
    <div class="page">
      <div class="heading">
        <div>
          <h1 class="clip">
            <bdi>{dataset.name}</bdi>
          </h1>
          <p class="hint">
            {plural(dataset.rows, "row")} · {plural(dataset.columns.length, "column")}, with{" "}
            {plural(features, "feature")}
          </p>
        </div>
      </div>
      <div class="split">
        <div class="stack">
          <section class="card stack">
            <div class="row">
              <h2>The file, as read</h2>
              <span class="hint push">To map the columns instead of the rows:</span>
              <button
                type="button"
                disabled={reread.busy}
                onClick={() => reread.run({ reading: { transpose: !dataset.options.transpose } })}
              >
                Transpose
              </button>
            </div>
            <Notices notices={dataset.notices} />
            <Preview dataset={dataset} />
            <details>
              <summary>
                Reading options <span class="hint">in case a guess was wrong</span>
              </summary>
              <ReadingForm
                given={dataset.overrides.reading}
                table={dataset}
                onChange={(reading) => reread.run({ reading })}
              />
            </details>
            {reread.error && <Problem>{reread.error}</Problem>}
          </section>
          <Columns dataset={dataset} edit={send} />
        </div>
        <SettingsCard dataset={dataset} edited={async () => pending.current} />
      </div>
    </div>
  );
}

export function PreparePage({ id }: { id: string }) {
  const dataset = useAnswer(() => api.getDataset(id), []);
  useTitle(dataset.value?.name);
  // Fetched while the user reads, so that it does not hold up the first frame.
  useEffect(() => void loadPlotly().catch(report), []);
  return (
    <Loaded answer={dataset} waiting="Loading the table…">
      {(first) => <Prepare first={first} />}
    </Loaded>
  );
}
