import { useState } from "preact/hooks";
import type { Schema } from "../../api/client";
import * as api from "../../api/library";
import { useAction, useAnswer } from "../../state/answer";
import { go, route } from "../../state/route";
import { Loaded, Problem } from "../../ui/states";
import { Field } from "./Field";

interface Props {
  dataset: Schema["Dataset"];
  /** Resolves once the server has every edit of the dataset. */
  edited: () => Promise<unknown>;
}
type Settings = Record<string, api.Setting>;

function Form({
  dataset,
  edited,
  schema,
  earlier,
}: Props & { schema: Settings; earlier?: Schema["Run"] }) {
  const [given, setGiven] = useState<api.Options>(earlier?.settings ?? {});
  const algorithm = `${given.algorithm ?? schema.algorithm.default}`;
  const names = Object.keys(schema).filter((name) => schema[name].algorithms.includes(algorithm));
  const train = useAction(async () => {
    await edited();
    const settings = Object.fromEntries(names.map((name) => [name, given[name]]));
    // The earlier run's label holds while it is there, unless it has been given another role.
    const label = dataset.columns.find(
      ({ name }) =>
        name === earlier?.label && (dataset.overrides.columns[name]?.role ?? "label") === "label",
    )?.name;
    const run = await api.startRun({ dataset_id: dataset.id, settings, label });
    go(`run/${run.id}`, { play: 1 });
  });

  function field(name: string) {
    const fallback = schema[name].defaults[algorithm] ?? schema[name].default;
    // A choice of the default stays unset, so that it follows a change of algorithm.
    const onChange = (value: unknown) =>
      setGiven((now) => ({ ...now, [name]: value === fallback ? undefined : value }));
    return (
      <Field
        key={name}
        schema={schema[name]}
        value={given[name]}
        fallback={fallback}
        onChange={onChange}
      />
    );
  }

  function onSubmit(event: Event): void {
    event.preventDefault();
    train.run();
  }

  return (
    <form class="stack" noValidate onSubmit={onSubmit}>
      <button type="submit" class="primary large" disabled={train.busy}>
        {train.busy && <span class="spinner" />}
        Train the map
      </button>
      {train.error && <Problem>{train.error}</Problem>}
      <div>
        <h2>Settings</h2>
        <p class="hint">
          {earlier ? "As they were in the earlier run." : "The defaults suit most tables."}
        </p>
      </div>
      <div class="fields">{names.filter((name) => schema[name].basic).map(field)}</div>
      <details
        open={Object.keys(earlier?.settings ?? {}).some((name) => !schema[name].basic) || undefined}
      >
        <summary>More settings</summary>
        <div class="fields">{names.filter((name) => !schema[name].basic).map(field)}</div>
      </details>
    </form>
  );
}

export function SettingsCard(props: Props) {
  const { again } = route.value.view;
  const answer = useAnswer(
    () => Promise.all([api.settingsSchema(), again ? api.getRun(again) : undefined]),
    [],
  );
  return (
    <aside class="card settings" aria-label="Settings">
      <Loaded answer={answer} waiting="Loading the settings…">
        {([schema, earlier]) => <Form {...props} schema={schema} earlier={earlier} />}
      </Loaded>
    </aside>
  );
}
