import { useEffect, useState } from "preact/hooks";
import { Icon } from "./Icon";

/** Takes a file dropped anywhere on the page, and says what will happen while one is held over it. */
export function DropAnywhere({
  promise,
  onFile,
}: {
  promise: string;
  onFile: (file: File) => void;
}) {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    function onDrag(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover" || event.relatedTarget !== null);
      const [file] = event.dataTransfer.files;
      if (event.type === "drop" && file) onFile(file);
    }
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, [onFile]);
  return over ? (
    <div class="drop-zone over">
      <span class="badge-icon">
        <Icon name="upload" />
      </span>
      <b>{promise}</b>
    </div>
  ) : null;
}
