import * as api from "../../api/answers";
import type { Schema } from "../../api/client";
import { useAnswer } from "../../state/answer";
import { route } from "../../state/route";
import { number, percent, plural } from "../../ui/format";
import { Empty, Loaded } from "../../ui/states";
import { type Explorer, markRow } from "./explorer";
import { Reasons } from "./Profile";

export const ABOUT_OUTLIERS =
  "A row's score says how far it lies from the ordinary rows most like it. Above 1, it is an outlier.";

export const rowTitle = (row: Schema["Row"], overview?: Schema["Overview"]): string =>
  overview?.id_column ? row.id : `Row ${row.id}`;

export const Score = ({ row }: { row: Schema["Row"] }) => (
  <span class={`tag push ${row.outlier ? "odd" : ""}`}>score {number(row.score)}</span>
);

export function OddRows({ explorer, rows }: { explorer: Explorer; rows: Schema["Outlier"][] }) {
  const { view } = route.value;
  return (
    <ol class="entries">
      {rows.map((row) => (
        <li class="entry">
          <div class="row">
            <button
              type="button"
              class="plain whole"
              aria-pressed={view.row === row.id && view.mark === `${row.node}`}
              onClick={() => markRow(row)}
            >
              <bdi>{rowTitle(row, explorer.overview.value)}</bdi>
            </button>
            <Score row={row} />
          </div>
          <Reasons reasons={row.reasons} />
        </li>
      ))}
    </ol>
  );
}

export function OutliersPanel({ explorer }: { explorer: Explorer }) {
  const { source, nodes, hasRows, select } = explorer;
  const query = { nodes: nodes.length ? nodes : undefined };
  const answer = useAnswer(hasRows && (() => api.outliers(source, query)), [source, query]);
  if (!hasRows)
    return <Empty>A saved map holds no rows. Drop a table on it to find its odd rows.</Empty>;
  return (
    <Loaded answer={answer} waiting="Finding the oddest rows…">
      {({ flagged, share, rows }) => (
        <>
          <div class="stack tight">
            <h2>
              {plural(flagged, "outlier")} <span class="hint">{percent(share)} of the rows</span>
            </h2>
            {query.nodes && (
              <p>
                Only among the selected rows.{" "}
                <button type="button" class="plain link" onClick={() => select([])}>
                  Look at all rows
                </button>
              </p>
            )}
            <p class="hint">{ABOUT_OUTLIERS} These are the oddest; pick one to mark its node.</p>
          </div>
          <OddRows explorer={explorer} rows={rows} />
        </>
      )}
    </Loaded>
  );
}
