import * as api from "../../api/answers";
import type { Schema } from "../../api/client";
import { SavePicture } from "../../export/save";
import { Swatch } from "../../map/Legend";
import { useAnswer } from "../../state/answer";
import { Bars } from "../../ui/Bars";
import { percent, plural, ticks } from "../../ui/format";
import { IconButton } from "../../ui/Icon";
import { Empty, Loaded } from "../../ui/states";
import type { Explorer } from "./explorer";
import { ClusterNumber, LabelMix, Trait } from "./Profile";

type Described = Schema["Profile"] & Partial<Schema["Selection"]>;
const MOST_LABELS = 4;

function shares(counts: number[]): number[] {
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.map((count) => count / (total || 1));
}

function Distribution({
  histogram: { feature, edges, selected, rest },
}: {
  histogram: Schema["Histogram"];
}) {
  const marks = [0, edges.length >> 1, edges.length - 1].map((at) => edges[at]);
  return (
    <div class="spread">
      <Bars
        label={`${feature} in the selected rows and in the rest`}
        values={shares(selected)}
        behind={shares(rest)}
      />
      <div class="ends">
        {ticks(marks).map((text) => (
          <span>{text}</span>
        ))}
      </div>
    </div>
  );
}

function Description({ explorer, profile }: { explorer: Explorer; profile: Described }) {
  const { picked, nodes, hasRows, select } = explorer;
  const showRows = () => document.querySelector(".rows")?.scrollIntoView({ behavior: "smooth" });
  return (
    <div class="stack picture">
      <div>
        <div class="row">
          {picked && <ClusterNumber id={picked.id} />}
          <h2>
            <bdi>{picked?.name ?? profile.name}</bdi>
          </h2>
          <span class="push" />
          <SavePicture name="profile" />
          <IconButton icon="close" label="Clear the selection" onClick={() => select([])} />
        </div>
        <p class="quiet">
          {plural(profile.size, "row")} ({percent(profile.share)}) on {plural(nodes.length, "node")}{" "}
          {hasRows && profile.size > 0 && (
            <button type="button" class="plain link off-picture" onClick={showRows}>
              Show them
            </button>
          )}
        </p>
      </div>
      {profile.traits.length === 0 ? (
        <Empty>There is nothing to compare. Select some of the rows, but not all.</Empty>
      ) : (
        <div class="row">
          <h3>What sets them apart</h3>
          <span class="keyed hint push">
            <Swatch color="var(--accent)" /> these
          </span>
          <span class="keyed hint">
            <Swatch color="var(--edge)" /> the rest
          </span>
        </div>
      )}
      {profile.traits.map((trait) => {
        const histogram = profile.histograms?.find(({ feature }) => feature === trait.feature);
        return (
          <div class="stack tight">
            <Trait trait={trait} />
            {histogram && <Distribution histogram={histogram} />}
          </div>
        );
      })}
      {profile.labels
        .filter(({ values }) => values.length)
        .slice(0, MOST_LABELS)
        .map((mix) => (
          <LabelMix mix={mix} />
        ))}
    </div>
  );
}

export function SelectionPanel({ explorer }: { explorer: Explorer }) {
  const { source, nodes, hasRows } = explorer;
  const ask = (): Promise<Described> =>
    hasRows ? api.selection(source, nodes) : api.profile(source.run, nodes);
  const answer = useAnswer(nodes.length > 0 && ask, [source, nodes]);
  if (nodes.length === 0) {
    return (
      <Empty>
        <b>Nothing is selected</b>
        Click a node, drag around several, or pick a cluster, to see what sets those rows apart.
        Hold Shift to add more.
      </Empty>
    );
  }
  return (
    <Loaded answer={answer} waiting="Comparing the rows…">
      {(profile) => <Description explorer={explorer} profile={profile} />}
    </Loaded>
  );
}
