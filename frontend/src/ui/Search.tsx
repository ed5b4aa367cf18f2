import { route, setView } from "../state/route";

/** A search field whose text is a part of the view. Typing returns the `resets` to their defaults. */
export function Search({
  label,
  part,
  resets = [],
}: {
  label: string;
  part: string;
  resets?: string[];
}) {
  const cleared = Object.fromEntries(resets.map((name) => [name, undefined]));
  return (
    <input
      type="search"
      class="search off-picture"
      dir="auto"
      aria-label={label}
      placeholder={label}
      value={route.value.view[part] ?? ""}
      onInput={({ currentTarget }) =>
        setView({ ...cleared, [part]: currentTarget.value || undefined })
      }
    />
  );
}

export const matches = (name: string, search = ""): boolean =>
  name.toLowerCase().includes(search.toLowerCase());
