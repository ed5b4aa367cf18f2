/** A client typed by the server's OpenAPI schema. Every URL is relative, for a path prefix. */

import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schema = components["schemas"];

export const BASE = new URL(".", location.href).href;
export const client = createClient<paths>({ baseUrl: BASE });

/** The answer's body, or an error that holds the server's own words. */
export async function body<T>(
  request: Promise<{ data?: T; error?: Schema["Problem"]; response: Response }>,
): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new Error("The server does not answer. Check that it is still running, then try again.");
  });
  if (response.ok) return data as T;
  throw new Error(
    error?.detail ?? `The server answered with status ${response.status}. Try again.`,
  );
}

/** Request options that send a file. */
export function upload(file: File, reading?: Schema["ReadOptions"]) {
  const form = new FormData();
  form.set("file", file);
  if (reading) form.set("reading", JSON.stringify(reading));
  return { body: { file: file.name }, bodySerializer: () => form };
}
