/** A set of nodes as text short enough for a URL: `3-9.12` is 3 to 9, and 12. */

export function toRanges(nodes: Iterable<number>): string {
  const ranges: number[][] = [];
  for (const node of Int32Array.from(new Set(nodes)).sort()) {
    const last = ranges.at(-1);
    if (last?.at(-1) === node - 1) last[1] = node;
    else ranges.push([node]);
  }
  return ranges.map((range) => range.join("-")).join(".");
}

/** Leaves out what is not a node of a map with `size` nodes. */
export function fromRanges(text: string, size: number): number[] {
  return text.split(".").flatMap((range) => {
    const [, first, last = first] = range.match(/^(\d+)(?:-(\d+))?$/) ?? [];
    const length = Math.min(Number(last), size - 1) - Number(first) + 1;
    return Array.from({ length }, (_, i) => Number(first) + i);
  });
}
