import { editClusters } from "../../api/answers";
import type { Schema } from "../../api/client";
import { attempt } from "../../state/activity";
import { indexIn, route, setView } from "../../state/route";
import { Editable } from "../../ui/Editable";
import { Loaded, Notices } from "../../ui/states";
import { type Explorer, pickCluster } from "./explorer";
import { ClusterFacts, ClusterNumber } from "./Profile";

const MOST_ON_SLIDER = 40;

function Slider({
  run,
  clustering: { k, suggested, most },
}: {
  run: string;
  clustering: Schema["Clustering"];
}) {
  const wanted = indexIn(route.value.view.k) ?? k;
  function keep(to: number): void {
    setView({ k: to });
    attempt(() => editClusters(run, { k: to }));
  }
  return (
    <div>
      <div class="row">
        <h2>
          {wanted} {wanted === 1 ? "cluster" : "clusters"}
        </h2>
        {wanted === suggested ? (
          <span class="tag">suggested</span>
        ) : (
          <button type="button" class="plain link push" onClick={() => keep(suggested)}>
            Use the suggested {suggested}
          </button>
        )}
      </div>
      <input
        type="range"
        aria-label="Number of clusters"
        min={1}
        max={Math.min(most, Math.max(MOST_ON_SLIDER, k))}
        value={wanted}
        onInput={({ currentTarget }) => setView({ k: currentTarget.value })}
        onChange={({ currentTarget }) => keep(currentTarget.valueAsNumber)}
      />
    </div>
  );
}

export function ClustersPanel({ explorer }: { explorer: Explorer }) {
  const { run, k, clustering, picked, summary } = explorer;
  const rename = (id: number, name: string) =>
    attempt(() => editClusters(run.id, { k, names: { [id]: name } }).then(clustering.reload));
  return (
    <Loaded answer={clustering} waiting="Finding the clusters…">
      {(cut) => (
        <>
          <div class="stack tight">
            <Slider run={run.id} clustering={cut} />
            {cut.structure === "none" ? <Notices notices={[cut.note]} /> : <p>{cut.note}</p>}
            <p class="hint">
              Each lists its mean of a feature against that of all other rows. Pick one to see more.
            </p>
          </div>
          <ul class="entries">
            {cut.clusters.map((cluster) => (
              <li key={cluster.id} class="entry">
                <div class="row">
                  <ClusterNumber id={cluster.id} />
                  <Editable
                    what={`cluster ${cluster.id}`}
                    name={cluster.name}
                    onRename={(name) => rename(cluster.id, name)}
                  >
                    <button
                      type="button"
                      class="plain whole"
                      aria-pressed={cluster === picked}
                      onClick={() => pickCluster(cluster.id)}
                    >
                      <bdi>{cluster.name}</bdi>
                    </button>
                  </Editable>
                </div>
                <ClusterFacts cluster={cluster} label={summary.label} most={3} />
              </li>
            ))}
          </ul>
          <Notices notices={summary.notices} />
        </>
      )}
    </Loaded>
  );
}
