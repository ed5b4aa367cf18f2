import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Options } from "../../api/library";
import { useAction } from "../../state/answer";
import { Icon } from "../../ui/Icon";
import { Problem } from "../../ui/states";
import { ReadingForm } from "./ReadingForm";

export const isSavedMap = (file: File): boolean => file.name.toLowerCase().endsWith(".npz");

/** Sends a file, and keeps it so that a refused one can be sent again with reading options. */
export function useUpload(send: (file: File, reading: Options) => Promise<unknown>) {
  const [last, setLast] = useState<{ file: File; reading: Options }>();
  const { run, busy, error } = useAction(send);
  function take(file: File, reading: Options = {}): void {
    setLast({ file, reading });
    run(file, reading);
  }
  return { last, busy, error, take };
}

interface Props {
  upload: ReturnType<typeof useUpload>;
  title: string;
  children: ComponentChildren;
}

export function Upload({ upload: { last, busy, error, take }, title, children }: Props) {
  function onChange({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    if (input.files?.length) take(input.files[0]);
    input.value = "";
  }
  return (
    <div class="stack">
      <label class="drop-zone">
        <input type="file" class="unseen" onChange={onChange} disabled={busy} />
        <span class="badge-icon">{busy ? <span class="spinner" /> : <Icon name="upload" />}</span>
        <b role="status">{busy ? `Reading ${last?.file.name}…` : title}</b>
        <span class="quiet">{children}</span>
      </label>
      {error && <Problem>{error}</Problem>}
      {last &&
        !isSavedMap(last.file) &&
        (error || (busy && Object.keys(last.reading).length > 0)) && (
          <details key="options" class="card">
            <summary>Reading options</summary>
            <ReadingForm
              given={last.reading}
              onChange={(changes) => take(last.file, { ...last.reading, ...changes })}
            />
          </details>
        )}
    </div>
  );
}
