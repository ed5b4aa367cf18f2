/** The Python and shell lines that train a run again. Users' text is only ever a quoted literal. */

import type { Schema } from "../api/client";

type Run = Pick<Schema["Run"], "dataset_name" | "overrides" | "settings" | "label">;

const given = (options: object) => Object.entries(options).filter(([, value]) => value != null);

function literal(value: unknown): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  return JSON.stringify(value);
}

const keywords = (options: object): string[] =>
  given(options).map(([name, value]) => `${name}=${literal(value)}`);

export function python(run: Run, k?: number): string {
  const reading = keywords(run.overrides.reading);
  const columns = Object.entries(run.overrides.columns).map(
    ([name, choice]) => `${literal(name)}: ColumnChoice(${keywords(choice).join(", ")})`,
  );
  const models = [columns.length && "ColumnChoice", reading.length && "ReadOptions"].filter(
    Boolean,
  );
  const parts = [
    literal(run.dataset_name),
    ...keywords({ ...run.settings, label: run.label, clusters: k }),
    reading.length && `reading=ReadOptions(${reading.join(", ")})`,
    columns.length && `columns={${columns.join(", ")}}`,
  ].filter(Boolean);
  return [
    "import somscope",
    ...(models.length ? [`from somscope.tables.options import ${models.join(", ")}`] : []),
    "",
    `trained = somscope.train(${parts.join(", ")})`,
    'trained.save("map.npz")',
  ].join("\n");
}

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
const json = (value: object): string => JSON.stringify(value, (_, part) => part ?? undefined);

export function curl(run: Run, base: string, k?: number): string {
  const { reading, columns } = run.overrides;
  const file = `file=@"${run.dataset_name?.replace(/["\\]/g, "\\$&")}"`;
  const options = given(reading).length
    ? ` --form-string ${quote(`reading=${json(reading)}`)}`
    : "";
  const request = json({ settings: run.settings, label: run.label, clusters: k }).slice(1);
  const send = "-H 'Content-Type: application/json' -d";
  return [
    '[ "$TOKEN" ] || TOKEN=$(somscope token)',
    `api() { curl -sS --fail-with-body -H "Authorization: Bearer $TOKEN" ${quote(`${base}api/`)}"$@"; }`,
    `field() { python3 -c 'import json, sys; a = json.load(sys.stdin); print(a.get(sys.argv[1]) or sys.exit(a["detail"]))' "$1"; }`,
    `DATASET=$(api datasets -F ${quote(file)}${options} | field id)`,
    ...(given(columns).length
      ? [`api "datasets/$DATASET" -X PATCH ${send} ${quote(json({ columns }))} >/dev/null`]
      : []),
    `RUN=$(api runs ${send} '{"dataset_id":"'"$DATASET"'",'${quote(request)} | field id)`,
    `while api "runs/$RUN" | field status | grep -qE 'queued|running'; do sleep 1; done`,
    `api "runs/$RUN/map?format=npz" -o map.npz`,
  ].join("\n");
}
