import { useState } from "preact/hooks";
import type * as api from "../api/answers";
import { BASE } from "../api/client";
import { attempt } from "../state/activity";
import { useAction } from "../state/answer";
import { Dialog } from "../ui/Dialog";
import { Icon, IconButton } from "../ui/Icon";
import { Problem } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import type { Explorer } from "../views/run/explorer";
import { saveMap, saveRows } from "./downloads";
import { saveReport } from "./report";
import { curl, python } from "./reproduce";

const MAP_FORMATS: Record<api.MapFormat, string> = {
  npz: "Opens here and in Python",
  json: "For other programs",
  csv: "A line for each node",
  cod: "SOM_PAK's codebook",
};
const ROW_FORMATS: Record<api.RowFormat, string> = {
  csv: "For spreadsheets",
  parquet: "For data frames",
};

function Reproduce({ explorer: { run, k } }: { explorer: Explorer }) {
  const [language, setLanguage] = useState<"python" | "curl">("python");
  const [copied, setCopied] = useState("");
  const code = language === "python" ? python(run, k) : curl(run, BASE, k);
  const copy = () => attempt(() => navigator.clipboard.writeText(code).then(() => setCopied(code)));
  return (
    <section class="stack tight">
      <div class="row">
        <h3>Train it again from code</h3>
        <span class="push" />
        <Tabs
          label="Language"
          tabs={[
            ["python", "Python"],
            ["curl", "curl"],
          ]}
          current={language}
          onChange={setLanguage}
        />
        {isSecureContext && (
          <IconButton
            icon={copied === code ? "check" : "copy"}
            label="Copy the code"
            onClick={copy}
          />
        )}
      </div>
      <pre>{code}</pre>
    </section>
  );
}

export function TakeAway({ explorer, onClose }: { explorer: Explorer; onClose: () => void }) {
  const { run, busy, error } = useAction((save: () => Promise<void>) => save());
  const tile = (title: string, about: string, save: () => Promise<void>) => (
    <button type="button" class="tile" aria-disabled={busy} onClick={() => busy || run(save)}>
      <b class="row">
        {busy ? <span class="spinner" /> : <Icon name="download" />}
        {title}
      </b>
      <span class="hint">{about}</span>
    </button>
  );
  return (
    <Dialog title="Take it away" onClose={onClose}>
      <div class="stack">
        {tile(
          "Report",
          "One HTML file with the maps, the clusters and the oddest rows. It opens anywhere, offline.",
          () => saveReport(explorer),
        )}
        <div class="tiles">
          {Object.entries(MAP_FORMATS).map(([format, about]) =>
            tile(`Map .${format}`, about, () => saveMap(explorer, format as api.MapFormat)),
          )}
          {explorer.hasRows &&
            Object.entries(ROW_FORMATS).map(([format, about]) =>
              tile(`Rows .${format}`, about, () => saveRows(explorer, format as api.RowFormat)),
            )}
        </div>
        {error && <Problem>{error}</Problem>}
        {explorer.run.dataset_id && <Reproduce explorer={explorer} />}
      </div>
    </Dialog>
  );
}
