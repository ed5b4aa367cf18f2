import * as api from "../../api/answers";
import type { Schema } from "../../api/client";
import { saveRows } from "../../export/downloads";
import { attempt } from "../../state/activity";
import { useAnswer } from "../../state/answer";
import { indexIn, route, setView } from "../../state/route";
import { number, plural } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Pager } from "../../ui/Pager";
import { Empty, Loaded } from "../../ui/states";
import { type Explorer, markRow } from "./explorer";
import { ClusterNumber } from "./Profile";

const PAGE = 15;
const MOST_COLUMNS = 100;

function Sortable({ column, title = column }: { column: string; title?: string }) {
  const { sort, down } = route.value.view;
  const order = sort !== column ? undefined : down ? "descending" : "ascending";
  const next = {
    sort: order === "descending" ? undefined : column,
    down: order === "ascending" ? 1 : undefined,
  };
  return (
    <th aria-sort={order}>
      <button
        type="button"
        class="plain"
        title={title}
        onClick={() => setView({ ...next, page: undefined })}
      >
        <bdi>{title}</bdi>
        {order && (down ? " ↓" : " ↑")}
      </button>
    </th>
  );
}

function Table({
  page: { columns, rows },
  idColumn,
}: {
  page: Schema["RowPage"];
  idColumn?: string | null;
}) {
  const shown = [...columns.keys()].filter((at) => columns[at] !== idColumn).slice(0, MOST_COLUMNS);
  return (
    <div class="scroller">
      <table class="cells">
        <thead>
          <tr>
            {idColumn ? <Sortable column={idColumn} /> : <th>Row</th>}
            <Sortable column="som_cluster" title="Cluster" />
            <Sortable column="som_score" title="Outlier score" />
            {shown.map((at) => (
              <Sortable column={columns[at]} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              <th scope="row">
                <button
                  type="button"
                  class="plain link"
                  title="Mark its node"
                  disabled={row.node === null}
                  onClick={() => markRow(row)}
                >
                  <bdi>{row.id}</bdi>
                </button>
              </th>
              <td>{row.cluster !== null && <ClusterNumber id={row.cluster} />}</td>
              <td>
                <span class={row.outlier ? "tag odd" : ""}>{number(row.score)}</span>
              </td>
              {shown.map((at) => (
                <td dir="auto">{row.cells[at]}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Rows({ explorer }: { explorer: Explorer }) {
  const { source, k, overview } = explorer;
  const { view } = route.value;
  const page = indexIn(view.page) ?? 0;
  // A search looks through every row, whatever is selected.
  const nodes = explorer.nodes.length && !view.q ? explorer.nodes : undefined;
  const query = {
    nodes,
    k,
    search: view.q,
    sort: view.sort,
    descending: !!view.down,
    offset: page * PAGE,
    limit: PAGE,
  };
  const answer = useAnswer(k !== undefined && (() => api.rows(source, query)), [source, query]);
  const { total = 0, columns = [] } = answer.value ?? {};
  return (
    <section class="card rows" aria-label="Rows">
      <header>
        <div>
          <h2>
            {answer.value
              ? plural(total, view.q ? "matching row" : nodes ? "selected row" : "row")
              : "Rows"}
          </h2>
          <p class="hint">
            Sort by any heading, or pick a row to mark its node.
            {columns.length > MOST_COLUMNS + 1 &&
              " The download has the columns that are not shown."}
          </p>
        </div>
        <Pager
          what="rows"
          page={page}
          size={PAGE}
          total={total}
          onPage={(to) => setView({ page: to || undefined })}
        />
        {!view.q && (
          <button type="button" onClick={() => attempt(() => saveRows(explorer, "csv", nodes))}>
            <Icon name="download" /> These rows
          </button>
        )}
      </header>
      <Loaded answer={answer} waiting="Loading the rows…">
        {(found) =>
          found.total ? (
            <Table page={found} idColumn={overview.value?.id_column} />
          ) : (
            <Empty>
              {view.q
                ? "No row has that in its id. Try fewer letters."
                : "No row lands on these nodes. Select others."}
            </Empty>
          )
        }
      </Loaded>
    </section>
  );
}
