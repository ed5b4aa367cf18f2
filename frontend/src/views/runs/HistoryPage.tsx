import { useState } from "preact/hooks";
import type { Schema } from "../../api/client";
import * as api from "../../api/library";
import { attempt } from "../../state/activity";
import { useAnswer, useRepeat } from "../../state/answer";
import { go, link } from "../../state/route";
import { Dialog } from "../../ui/Dialog";
import { Editable } from "../../ui/Editable";
import { count, dateTime, number, plural } from "../../ui/format";
import { Icon, IconButton } from "../../ui/Icon";
import { Empty, Loaded } from "../../ui/states";
import { useTitle } from "../../ui/title";
import { againLink } from "../run/RunHeading";
import { describeRun, describeTraining } from "../run/run";

interface Deletion {
  name: string;
  /** What goes with it. */
  also: string;
  action: () => Promise<unknown>;
}

function Confirm({
  deletion,
  onDone,
  onClose,
}: {
  deletion: Deletion;
  onDone: () => void;
  onClose: () => void;
}) {
  function confirm(): void {
    onClose();
    attempt(() => deletion.action().then(onDone));
  }
  return (
    <Dialog title="Delete it for good?" onClose={onClose}>
      <div class="stack">
        <p>
          <b>
            <bdi>{deletion.name}</bdi>
          </b>{" "}
          will be deleted, with {deletion.also}.
        </p>
        <div class="row">
          <button type="button" class="push" onClick={onClose}>
            Keep it
          </button>
          <button type="button" class="danger" onClick={confirm}>
            Delete
          </button>
        </div>
      </div>
    </Dialog>
  );
}

interface RunProps {
  run: Schema["Run"];
  ticked: boolean;
  onTick: () => void;
  onRenamed: () => void;
  onDelete: (deletion: Deletion) => void;
}

function RunLine({ run, ticked, onTick, onRenamed, onDelete }: RunProps) {
  const { id, name } = run;
  return (
    <tr>
      <th scope="row">
        <div class="row">
          <input
            type="checkbox"
            aria-label={`Compare ${name}`}
            checked={ticked}
            disabled={!run.dataset_id || !(run.has_map || api.isActive(run))}
            onChange={onTick}
          />
          <Editable
            what={name}
            name={name}
            onRename={(to) => to && attempt(() => api.renameRun(id, to).then(onRenamed))}
          >
            <a class="clip" dir="auto" href={link(`run/${id}`)}>
              {name}
            </a>
          </Editable>
          {run.status !== "done" && <span class={`tag ${run.status}`}>{run.status}</span>}
        </div>
      </th>
      <td>
        {run.has_map && describeRun(run)}
        <div class="hint">{describeTraining(run)}</div>
      </td>
      <td>{number(run.quantization_error)}</td>
      <td class="quiet">{dateTime(run.created)}</td>
      <td>
        <div class="row">
          {run.dataset_id && (
            <a
              class="button icon-button"
              href={againLink(run)}
              title="Train again with changes"
              aria-label={`Train ${name} again`}
            >
              <Icon name="again" />
            </a>
          )}
          <IconButton
            icon="trash"
            label={`Delete the run ${name}`}
            onClick={() =>
              onDelete({
                name,
                also: "its map and its cluster names",
                action: () => api.deleteRun(id),
              })
            }
          />
        </div>
      </td>
    </tr>
  );
}

const Headings = ({ titles }: { titles: string[] }) => (
  <thead>
    <tr>
      {titles.map((title) => (
        <th>{title}</th>
      ))}
      <th>
        <span class="unseen">Actions</span>
      </th>
    </tr>
  </thead>
);

export function HistoryPage() {
  useTitle("History");
  const answer = useAnswer(() => Promise.all([api.runs(), api.datasets()]), []);
  const [ticks, setTicks] = useState<string[]>([]);
  const [deletion, setDeletion] = useState<Deletion>();
  const runs = answer.value?.[0] ?? [];
  const pair = ticks.filter((id) => runs.some((run) => run.id === id)).slice(-2);
  const tick = (id: string) =>
    setTicks(pair.includes(id) ? pair.filter((other) => other !== id) : [...pair, id]);
  useRepeat(runs.some(api.isActive) && answer.reload, 1000);

  function datasetLine({ id, name, rows, created }: Schema["DatasetInfo"]) {
    const uses = plural(runs.filter((run) => run.dataset_id === id).length, "run");
    return (
      <tr key={id}>
        <th scope="row" class="clip">
          <a dir="auto" href={link(`dataset/${id}`)}>
            {name}
          </a>
        </th>
        <td>{count(rows)}</td>
        <td>{uses}</td>
        <td class="quiet">{dateTime(created)}</td>
        <td>
          <IconButton
            icon="trash"
            label={`Delete the table ${name}`}
            onClick={() =>
              setDeletion({ name, also: `its ${uses}`, action: () => api.deleteDataset(id) })
            }
          />
        </td>
      </tr>
    );
  }

  return (
    <div class="page">
      <div class="heading">
        <h1>History</h1>
      </div>
      <Loaded answer={answer} waiting="Loading the history…">
        {([, datasets]) => (
          <div class="stack">
            <section class="card" aria-label="Runs">
              <header>
                <div>
                  <h2>Runs</h2>
                  <p class="hint">
                    Tick two to play them side by side. The error is the mean distance from a row to
                    its node.
                  </p>
                </div>
                <button
                  type="button"
                  class="primary"
                  disabled={pair.length < 2}
                  onClick={() => go(`compare/${pair.join("/")}`, { play: 1 })}
                >
                  Compare
                </button>
              </header>
              {runs.length ? (
                <table class="list">
                  <Headings titles={["Name", "Map", "Error", "Started"]} />
                  <tbody>
                    {runs.map((run) => (
                      <RunLine
                        key={run.id}
                        run={run}
                        ticked={pair.includes(run.id)}
                        onTick={() => tick(run.id)}
                        onRenamed={answer.reload}
                        onDelete={setDeletion}
                      />
                    ))}
                  </tbody>
                </table>
              ) : (
                <Empty>
                  No map has been trained yet. <a href={link("")}>Start with a table</a>
                </Empty>
              )}
            </section>
            {datasets.length > 0 && (
              <section class="card" aria-label="Tables">
                <header>
                  <h2>Tables</h2>
                </header>
                <table class="list">
                  <Headings titles={["Name", "Rows", "Used by", "Added"]} />
                  <tbody>{datasets.map(datasetLine)}</tbody>
                </table>
              </section>
            )}
          </div>
        )}
      </Loaded>
      {deletion && (
        <Confirm
          deletion={deletion}
          onDone={answer.reload}
          onClose={() => setDeletion(undefined)}
        />
      )}
    </div>
  );
}
