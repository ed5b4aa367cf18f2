import * as api from "../../api/library";
import { useAction, useAnswer } from "../../state/answer";
import { go, link } from "../../state/route";
import { DropAnywhere } from "../../ui/DropAnywhere";
import { dateTime } from "../../ui/format";
import { Loaded, Problem } from "../../ui/states";
import { useTitle } from "../../ui/title";
import { isSavedMap, Upload, useUpload } from "../prepare/Upload";
import { describeRun } from "../run/run";

const RECENT = 4;

async function open(file: File, reading: api.Options): Promise<void> {
  if (isSavedMap(file)) go(`run/${(await api.openMap(file)).id}`);
  else go(`dataset/${(await api.addDataset(file, reading)).id}`);
}

export function StartPage() {
  useTitle("New map");
  const upload = useUpload(open);
  const examples = useAnswer(api.examples, []);
  const recent = useAnswer(api.runs, []).value?.slice(0, RECENT) ?? [];
  const example = useAction(async (id: string) => go(`dataset/${(await api.addExample(id)).id}`));
  return (
    <div class="start stack">
      <header>
        <h1>See the groups in your table</h1>
        <p class="quiet">
          A self-organizing map lays your rows out on a grid, with similar rows side by side. It
          shows which groups there are, what sets each apart, and which rows are odd.
        </p>
      </header>
      <DropAnywhere promise="Drop it to read it" onFile={upload.take} />
      <Upload upload={upload} title="Drop a table here, or choose a file">
        CSV, Excel, Parquet or plain text, as it is. A saved .npz map opens here too.
      </Upload>
      <section class="stack">
        <h2>No file at hand? Try an example</h2>
        <Loaded answer={examples} waiting="Loading the examples…">
          {(list) => (
            <div class="tiles">
              {list.map(({ id, title, description }) => (
                <button
                  type="button"
                  class="tile"
                  disabled={example.busy}
                  onClick={() => example.run(id)}
                >
                  <b>{title}</b>
                  <span class="hint">{description}</span>
                </button>
              ))}
            </div>
          )}
        </Loaded>
        {example.error && <Problem>{example.error}</Problem>}
      </section>
      {recent.length > 0 && (
        <section class="stack">
          <h2>Recent maps</h2>
          <div class="tiles">
            {recent.map((run) => (
              <a class="button tile" href={link(`run/${run.id}`)}>
                <b class="clip" dir="auto">
                  {run.name}
                </b>
                <span class="hint">{describeRun(run)}</span>
                <span class="hint">{dateTime(run.created)}</span>
              </a>
            ))}
          </div>
        </section>
      )}
    </div>
  );
}
