import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./Icon";

interface Props {
  /** What is renamed, such as "cluster 2". */
  what: string;
  name: string;
  onRename: (name: string) => void;
  children: ComponentChildren;
}

/** Shows its children with a button that swaps them for a text field. */
export function Editable({ what, name, onRename, children }: Props) {
  const [editing, setEditing] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const endedByKey = useRef(false);
  useLayoutEffect(() => {
    const input = box.current?.querySelector("input");
    input?.focus();
    input?.select();
    if (endedByKey.current) box.current?.querySelector<HTMLElement>(".icon-button")?.focus();
    endedByKey.current = false;
  }, [editing]);

  function onKeyDown(event: KeyboardEvent): void {
    const { key, isComposing, currentTarget } = event;
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    event.preventDefault();
    const input = currentTarget as HTMLInputElement;
    if (key === "Escape") input.value = name;
    endedByKey.current = true;
    input.blur();
  }

  function onBlur({ currentTarget: { value } }: { currentTarget: HTMLInputElement }): void {
    if (value.trim() !== name) onRename(value.trim());
    setEditing(false);
  }

  return (
    <div class="editable" ref={box}>
      {editing ? (
        <input
          dir="auto"
          aria-label={`Name of ${what}`}
          defaultValue={name}
          onKeyDown={onKeyDown}
          onBlur={onBlur}
        />
      ) : (
        <>
          {children}
          <IconButton icon="edit" label={`Rename ${what}`} onClick={() => setEditing(true)} />
        </>
      )}
    </div>
  );
}
