import * as answers from "../../api/answers";
import type { Schema } from "../../api/client";
import { addNewData, getRun, isActive } from "../../api/library";
import { useAnswer } from "../../state/answer";
import { advance } from "../../state/pace";
import { usePlayer } from "../../state/player";
import { route, setView } from "../../state/route";
import { DropAnywhere } from "../../ui/DropAnywhere";
import { Loaded, Notices, Problem } from "../../ui/states";
import { Tabs } from "../../ui/Tabs";
import { useTitle } from "../../ui/title";
import { useUpload } from "../prepare/Upload";
import { ClustersPanel } from "./ClustersPanel";
import { showData, showOnMap, useExplorer } from "./explorer";
import { NewDataPanel } from "./NewDataPanel";
import { OutliersPanel } from "./OutliersPanel";
import { Planes } from "./Planes";
import { Rows } from "./Rows";
import { RunHeading } from "./RunHeading";
import { useRun } from "./run";
import { SelectionPanel } from "./SelectionPanel";
import { chosen, Stage } from "./Stage";
import { TrainingPanel } from "./TrainingPanel";

const PANELS = {
  clusters: "Clusters",
  selection: "Selection",
  outliers: "Outliers",
  data: "New data",
  training: "Training",
};
type Panel = keyof typeof PANELS;

function Run({ first }: { first: Schema["Run"] }) {
  const { run, stream, reload } = useRun(first);
  const { frames, complete, dropped } = stream;
  const summary = useAnswer(run.has_map && (() => answers.summary(run.id)), []);
  const explorer = useExplorer(run, summary.value);
  const player = usePlayer({
    length: frames.length,
    complete,
    advance: (position, ms) => advance(frames, position, ms),
  });
  const upload = useUpload(async (file, reading) => {
    showOnMap({ tab: "data" });
    showData((await addNewData(run.id, file, reading)).id);
  });
  useTitle(run.name);

  const offered = (Object.keys(PANELS) as Panel[]).filter((name) =>
    name === "training" ? run.dataset_id : run.has_map,
  );
  const panel = run.has_map && player.atEnd ? chosen(offered, route.value.view.tab) : "training";
  const waiting =
    run.status === "queued"
      ? "Waiting for a free worker…"
      : isActive(run)
        ? "Preparing the rows…"
        : "Loading the map…";
  const failure = summary.error ?? (!isActive(run) && !run.has_map && run.detail);
  const notices = [dropped && "The connection dropped. Trying again…", run.has_map && run.detail];
  return (
    <>
      <RunHeading run={run} explorer={explorer} reload={reload} />
      <div class="stack">
        {failure && <Problem>{failure}</Problem>}
        <Notices notices={notices.filter((notice) => typeof notice === "string")} />
        {(!failure || frames.length > 0) && (
          <div key="split" class="split">
            <div class="stack">
              <Stage
                stream={stream}
                player={player}
                explorer={explorer}
                waiting={waiting}
                opening={first.has_map}
              />
              {explorer && <Planes explorer={explorer} />}
              {explorer?.hasRows && <Rows explorer={explorer} />}
            </div>
            <aside class="card side" aria-label="Side panel">
              <Tabs
                label="Panel"
                look="lined"
                tabs={offered.map((name) => [name, PANELS[name]])}
                current={panel}
                onChange={(tab) =>
                  setView(tab === "training" ? { tab } : { tab, frame: undefined, play: undefined })
                }
              />
              <div
                key={panel}
                class="scroller panel stack"
                role="tabpanel"
                aria-label={PANELS[panel]}
                tabIndex={0}
              >
                {panel === "training" && <TrainingPanel frames={frames} player={player} />}
                {explorer && panel === "clusters" && <ClustersPanel explorer={explorer} />}
                {explorer && panel === "selection" && <SelectionPanel explorer={explorer} />}
                {explorer && panel === "outliers" && <OutliersPanel explorer={explorer} />}
                {explorer && panel === "data" && (
                  <NewDataPanel explorer={explorer} upload={upload} />
                )}
              </div>
            </aside>
          </div>
        )}
      </div>
      {explorer && (
        <DropAnywhere promise="Drop it to see where its rows land" onFile={upload.take} />
      )}
    </>
  );
}

export function RunPage({ id }: { id: string }) {
  const run = useAnswer(() => getRun(id), []);
  return (
    <Loaded answer={run} waiting="Loading the run…">
      {(first) => <Run first={first} />}
    </Loaded>
  );
}
