/** The page and the state of its view, both kept in the URL's hash: `#/run/ID?reading=hits`. */

import { signal } from "@preact/signals";

type View = Record<string, string | undefined>;
type Changes = Record<string, string | number | undefined>;

function parse(): { path: string[]; view: View } {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path: path.split("/"), view: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = signal(parse());
addEventListener("hashchange", () => {
  route.value = parse();
});

const defined = (view: Changes) =>
  Object.entries(view).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));

export function link(path: string, view: Changes = {}): string {
  const query = new URLSearchParams(defined(view)).toString();
  return `#/${path}${query && `?${query}`}`;
}

export function go(path: string, view?: Changes): void {
  history.pushState(null, "", link(path, view));
  route.value = parse();
}

// Browsers refuse a flood of history changes, which a drag would send.
const WRITE_MS = 350;
let waiting = false;

function write(): void {
  const { path, view } = route.peek();
  const wanted = link(path.join("/"), view);
  if (waiting || wanted === location.hash || `${parse().path}` !== `${path}`) return;
  history.replaceState(null, "", wanted);
  waiting = true;
  setTimeout(() => {
    waiting = false;
    write();
  }, WRITE_MS);
}

/** Change parts of the view. `undefined` returns a part to its default. */
export function setView(changes: Changes): void {
  const { path, view } = route.peek();
  route.value = { path, view: Object.fromEntries(defined({ ...view, ...changes })) };
  write();
}

/** A part of the view that is a whole number from 0 to below `limit`. */
export function indexIn(text: string | undefined, limit = Infinity): number | undefined {
  return text && /^\d+$/.test(text) && Number(text) < limit ? Number(text) : undefined;
}
