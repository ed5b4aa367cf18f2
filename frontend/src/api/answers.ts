/** The calls that ask a finished map something. */

import { slice, unpack, type Values } from "./arrays";
import { body, client, type Schema } from "./client";
import type { operations } from "./schema";

/** A run, and the new data on it if the question is not about its training rows. */
export interface Source {
  run: string;
  data?: string;
}
type FormatOf<Name extends "download_map" | "download_rows"> = NonNullable<
  NonNullable<operations[Name]["parameters"]["query"]>["format"]
>;
export type MapFormat = FormatOf<"download_map">;
export type RowFormat = FormatOf<"download_rows">;

const on = <Query extends object>({ run, data }: Source, query = {} as Query) => ({
  params: { path: { run_id: run }, query: { data, ...query } },
});
const onMap = (run_id: string) => ({ params: { path: { run_id } } });

export const summary = (run: string) => body(client.GET("/api/runs/{run_id}/summary", onMap(run)));
export const overview = (source: Source) =>
  body(client.GET("/api/runs/{run_id}/overview", on(source)));
export const clusters = (source: Source, k?: number) =>
  body(client.GET("/api/runs/{run_id}/clusters", on(source, { k })));
export const editClusters = (run: string, edit: Schema["ClusterEdit"]) =>
  body(client.PUT("/api/runs/{run_id}/clusters", { ...onMap(run), body: edit }));
export const labelPlane = (source: Source, column: string) =>
  body(client.GET("/api/runs/{run_id}/label", on(source, { column })));
export const profile = (run: string, nodes: number[]) =>
  body(client.POST("/api/runs/{run_id}/profile", { ...onMap(run), body: { nodes } }));
export const selection = (source: Source, nodes: number[]) =>
  body(client.POST("/api/runs/{run_id}/selection", { ...on(source), body: { nodes } }));
export const rows = (source: Source, query: Schema["RowQuery"]) =>
  body(client.POST("/api/runs/{run_id}/page", { ...on(source), body: query }));
export const outliers = (source: Source, query: Schema["OutlierQuery"]) =>
  body(client.POST("/api/runs/{run_id}/outliers", { ...on(source), body: query }));

/** Each feature's weights. A large map answers with only some at a time. */
export async function planes(run: string, features: string[]): Promise<Values[]> {
  if (!features.length) return [];
  const answer = await body(
    client.POST("/api/runs/{run_id}/planes", { ...onMap(run), body: { features } }),
  );
  const [weights, given] = [unpack(answer.weights), answer.features.length];
  const rest = await planes(run, features.slice(given));
  return [...answer.features.map((_, at) => slice(weights, at, given)), ...rest];
}

export const mapFile = (run: string, format: MapFormat) =>
  body(client.GET("/api/runs/{run_id}/map", { ...on({ run }, { format }), parseAs: "blob" }));
export const rowsFile = (source: Source, format: RowFormat, query: Schema["NodeQuery"]) =>
  body(
    client.POST("/api/runs/{run_id}/rows", {
      ...on(source, { format }),
      body: query,
      parseAs: "blob",
    }),
  );
