/** The calls about the server, its datasets and its runs. */

import { BASE, body, client, type Schema, upload } from "./client";

/** One option, as a JSON schema describes it. */
export interface Option {
  title?: string;
  description?: string;
  type?: string;
  enum?: string[];
  anyOf?: Option[];
  default?: unknown;
}
export interface Setting extends Option {
  basic: boolean;
  algorithms: string[];
  defaults: Record<string, unknown>;
}
export type Options = Record<string, unknown>;

const dataset = (dataset_id: string) => ({ params: { path: { dataset_id } } });
const run = (run_id: string) => ({ params: { path: { run_id } } });

export const health = () => body(client.GET("/api/health"));
export const settingsSchema = () =>
  body(client.GET("/api/settings")) as Promise<Record<string, Setting>>;

export async function modelSchema(model: keyof Schema): Promise<Record<string, Option>> {
  const { components } = await (await fetch(`${BASE}openapi.json`)).json();
  return components.schemas[model].properties;
}

export const examples = () => body(client.GET("/api/examples"));
export const addExample = (example_id: string) =>
  body(client.POST("/api/examples/{example_id}", { params: { path: { example_id } } }));

export const datasets = () => body(client.GET("/api/datasets"));
export const addDataset = (file: File, reading: Schema["ReadOptions"]) =>
  body(client.POST("/api/datasets", upload(file, reading)));
export const getDataset = (id: string) =>
  body(client.GET("/api/datasets/{dataset_id}", dataset(id)));
export const preview = (dataset_id: string, rows: number) =>
  body(
    client.GET("/api/datasets/{dataset_id}/preview", {
      params: { path: { dataset_id }, query: { rows } },
    }),
  );
export const editDataset = (id: string, edit: Schema["DatasetEdit"]) =>
  body(client.PATCH("/api/datasets/{dataset_id}", { ...dataset(id), body: edit }));
export const deleteDataset = (dataset_id: string) =>
  body(
    client.DELETE("/api/datasets/{dataset_id}", {
      params: { path: { dataset_id }, query: { with_runs: true } },
    }),
  );

export const runs = () => body(client.GET("/api/runs"));
export const getRun = (id: string) => body(client.GET("/api/runs/{run_id}", run(id)));
export const startRun = (request: Schema["RunRequest"]) =>
  body(client.POST("/api/runs", { body: request }));
export const stopRun = (id: string) => body(client.POST("/api/runs/{run_id}/stop", run(id)));
export const renameRun = (id: string, name: string) =>
  body(client.PATCH("/api/runs/{run_id}", { ...run(id), body: { name } }));
export const deleteRun = (id: string) => body(client.DELETE("/api/runs/{run_id}", run(id)));
export const openMap = (file: File) => body(client.POST("/api/maps", upload(file)));

export const newData = (id: string) => body(client.GET("/api/runs/{run_id}/data", run(id)));
export const addNewData = (id: string, file: File, reading: Schema["ReadOptions"]) =>
  body(client.POST("/api/runs/{run_id}/data", { ...run(id), ...upload(file, reading) }));
export const deleteNewData = (run_id: string, data_id: string) =>
  body(
    client.DELETE("/api/runs/{run_id}/data/{data_id}", { params: { path: { run_id, data_id } } }),
  );

export const isActive = ({ status }: Schema["Run"]): boolean =>
  status === "queued" || status === "running";
