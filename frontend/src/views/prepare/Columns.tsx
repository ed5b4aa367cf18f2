import type { Schema } from "../../api/client";
import { modelSchema, type Option } from "../../api/library";
import { attempt, failure } from "../../state/activity";
import { useAnswer } from "../../state/answer";
import { indexIn, route, setView } from "../../state/route";
import { Bars } from "../../ui/Bars";
import { count, percent, ticks } from "../../ui/format";
import { Pager } from "../../ui/Pager";
import { matches, Search } from "../../ui/Search";
import { Empty, Loaded } from "../../ui/states";

type Column = Schema["ColumnSummary"];
type Choose = (choice: Schema["ColumnChoice"]) => void;
const PAGE = 30;

interface PickProps {
  label: string;
  option: Option;
  value?: string;
  onPick: (value: never) => void;
}

/** Without a value it is a command, and shows its label. */
function Pick({ label, option, value, onPick }: PickProps) {
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={({ currentTarget }) => onPick(currentTarget.value as never)}
    >
      {!value && (
        <option value="" disabled>
          {label}
        </option>
      )}
      {option.anyOf?.[0].enum?.map((choice) => (
        <option value={choice}>{choice}</option>
      ))}
    </select>
  );
}

function Spread({ column: { name, histogram, min, max, top, distinct } }: { column: Column }) {
  const ends = min === null || max === null ? [] : ticks([min, max]);
  return (
    <>
      {histogram.length > 0 && <Bars label={`Histogram of ${name}`} values={histogram} />}
      <div class="ends">
        {ends.map((end) => (
          <span>{end}</span>
        ))}
        {!ends.length && distinct !== null && (
          <bdi class="clip" title={top.join(", ")}>
            {distinct > top.length ? `${count(distinct)} values` : top.join(", ")}
          </bdi>
        )}
      </div>
    </>
  );
}

interface LineProps {
  column: Column;
  rows: number;
  schema: Record<string, Option>;
  choose: Choose;
}

function Line({ column, rows, schema, choose }: LineProps) {
  const { name, kind, role, reason } = column;
  // A refusal draws the line again, so that its controls show what holds.
  const refusal = failure.value;
  const note = (role !== "feature" && reason) || kind;
  return (
    <tr class={role}>
      <th scope="row">
        <bdi>{name}</bdi>
        <div class="hint">{note}</div>
      </th>
      <td>
        <Spread column={column} />
      </td>
      <td class={column.missing ? "" : "quiet"}>{percent(column.missing / rows)}</td>
      <td>
        <Pick
          label={`Role of ${name}`}
          option={schema.role}
          value={role}
          onPick={(to) => choose({ role: to })}
        />
      </td>
      <td>
        {role === "feature" && (
          <Pick
            label={`Scaling of ${name}`}
            option={schema.scaling}
            value={column.scaling}
            onPick={(scaling) => choose({ scaling })}
          />
        )}
      </td>
      <td>
        {role === "feature" && (
          <input
            key={refusal}
            type="number"
            step="any"
            aria-label={`Weight of ${name}`}
            defaultValue={column.weight}
            placeholder="1"
            onChange={({ currentTarget: { value } }) =>
              choose({ weight: value ? Number(value) : null })
            }
          />
        )}
      </td>
    </tr>
  );
}

export function Columns({
  dataset,
  edit,
}: {
  dataset: Schema["Dataset"];
  edit: (edit: Schema["DatasetEdit"]) => Promise<unknown>;
}) {
  const { view } = route.value;
  const schema = useAnswer(() => modelSchema("ColumnChoice"), []);
  const found = dataset.columns.filter(({ name }) => matches(name, view.find));
  const page = indexIn(view.page, found.length / PAGE) ?? 0;
  const chooser =
    (columns: Column[]): Choose =>
    (choice) =>
      attempt(() =>
        edit({ columns: Object.fromEntries(columns.map(({ name }) => [name, choice])) }),
      );
  return (
    <Loaded answer={schema} waiting="Loading the columns…">
      {(options) => (
        <section class="card">
          <header>
            <div>
              <h2>Columns</h2>
              <p class="hint">{options.role.description}</p>
            </div>
            {view.find && found.length > 1 && (
              <Pick
                label={`Role of all ${count(found.length)}`}
                option={options.role}
                onPick={(role) => chooser(found)({ role })}
              />
            )}
            <Search label="Find a column" part="find" resets={["page"]} />
          </header>
          <table class="columns">
            <thead>
              <tr>
                {["Name", "Values", "Missing", "Role", "Scaling", "Weight"].map((title) => (
                  <th>{title}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {found.slice(page * PAGE, (page + 1) * PAGE).map((column) => (
                <Line
                  key={column.name}
                  column={column}
                  rows={dataset.rows}
                  schema={options}
                  choose={chooser([column])}
                />
              ))}
            </tbody>
          </table>
          {found.length === 0 && <Empty>No column has that in its name. Try fewer letters.</Empty>}
          <Pager
            what="columns"
            page={page}
            size={PAGE}
            total={found.length}
            onPage={(to) => setView({ page: to })}
          />
          <p class="hint footnote">
            <b>Scaling</b> puts features on one scale. {options.scaling.description}
          </p>
          <p class="hint">
            <b>Weight:</b> {options.weight.description}
          </p>
        </section>
      )}
    </Loaded>
  );
}
