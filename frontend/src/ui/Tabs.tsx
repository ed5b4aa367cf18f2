interface Props<Key extends string> {
  label: string;
  /** Each tab's title, by key. */
  tabs: [Key, string][];
  current: Key;
  onChange: (key: Key) => void;
  look?: "pills" | "lined";
}

export function Tabs<Key extends string>({
  label,
  tabs,
  current,
  onChange,
  look = "pills",
}: Props<Key>) {
  function onKeyDown(event: KeyboardEvent, at: number): void {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (at + step) % tabs.length;
    onChange(tabs[next][0]);
    (event.currentTarget as Element).parentElement?.querySelectorAll("button")[next].focus();
  }
  return (
    <div class={`tabs ${look}`} role="tablist" aria-label={label}>
      {tabs.map(([key, title], at) => (
        <button
          key={key}
          type="button"
          role="tab"
          aria-selected={key === current}
          tabIndex={key === current ? 0 : -1}
          onClick={() => onChange(key)}
          onKeyDown={(event) => onKeyDown(event, at)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
