/** The large map of a run's page: a frame while it plays, and the finished map at the end. */

import { useMemo } from "preact/hooks";
import type { Frame, Stream } from "../../api/frames";
import { gridOf } from "../../map/grid";
import type { Scene } from "../../map/scene";
import type { Player } from "../../state/player";
import { route, setView } from "../../state/route";
import { plural } from "../../ui/format";
import { Search } from "../../ui/Search";
import { Waiting } from "../../ui/states";
import { Tabs } from "../../ui/Tabs";
import { type Explorer, showOnMap } from "./explorer";
import { FinishedMap } from "./FinishedMap";
import { MapView } from "./MapView";
import { PlayerBar } from "./PlayerBar";
import { frameLayer, LIVE, READINGS, type Reading, readingTabs } from "./readings";

/** The view's choice if it is on offer, and else the first offer. */
export const chosen = <T extends string>(offers: T[], wanted?: string | null): T =>
  offers.find((offer) => offer === wanted) ?? offers[0];

export const useFrameScene = (frame: Frame, reading: Reading, feature: string): Scene =>
  useMemo(
    () => ({ grid: gridOf(frame), layer: frameLayer(frame, reading, feature) }),
    [frame, reading, feature],
  );

export function ColumnChoice({
  part,
  columns,
  value,
}: {
  part: "feature" | "label";
  columns: string[];
  value: string;
}) {
  const options = useMemo(
    () => columns.map((name) => <option value={name}>{name}</option>),
    [columns],
  );
  return (
    <select
      aria-label={`The ${part} shown`}
      value={value}
      onChange={({ currentTarget }) => setView({ [part]: currentTarget.value })}
    >
      {options}
    </select>
  );
}

interface Props {
  stream: Stream;
  player: Player;
  explorer?: Explorer;
  /** What to say until there is something to draw. */
  waiting: string;
  /** The finished map is on its way, so past frames should not flash by. */
  opening: boolean;
}

function Playback({
  stream,
  player,
  reading,
  column,
}: Props & { reading: Reading; column: string }) {
  const frame = stream.frames[player.step.value] ?? stream.frames[0];
  return <MapView scene={useFrameScene(frame, reading, column)} />;
}

function offeredBy(explorer?: Explorer): Reading[] {
  if (!explorer) return LIVE;
  const overview = explorer.overview.value;
  const labelled: Reading[] = overview?.label_columns.length ? ["label", "purity"] : [];
  return ["clusters", ...LIVE, ...labelled, ...(overview ? ["error" as const] : [])];
}

export function Stage(props: Props) {
  const { stream, player, explorer, waiting, opening } = props;
  const { view } = route.value;
  const finished = player.atEnd ? explorer : undefined;
  const reading = chosen(offeredBy(finished), view.reading);
  const features = (finished?.summary ?? stream.frames[0])?.features ?? [];
  const labels = finished?.overview.value?.label_columns ?? [];
  const column =
    reading === "feature"
      ? chosen(features, view.feature)
      : chosen(labels, view.label ?? finished?.summary.label);
  const onChange = (to: Reading) => (LIVE.includes(to) ? setView : showOnMap)({ reading: to });

  return (
    <section class="card stage" aria-label="Map">
      <div class="row">
        <Tabs
          label="Reading"
          tabs={readingTabs(offeredBy(explorer))}
          current={reading}
          onChange={onChange}
        />
        <span class="push" />
        {finished?.hasRows && <Search label="Find an id" part="q" resets={["mark", "page"]} />}
      </div>
      <div class="row about">
        {reading === "feature" && <ColumnChoice part="feature" columns={features} value={column} />}
        {(reading === "label" || reading === "purity") && (
          <ColumnChoice part="label" columns={labels} value={column} />
        )}
        <p class="hint">{READINGS[reading].about}</p>
        {finished?.match && (
          <span class="tag push" role="status">
            {finished.match.total
              ? plural(finished.match.total, "matching row")
              : "No row has that in its id"}
          </span>
        )}
      </div>
      {finished ? (
        <FinishedMap explorer={finished} reading={reading} column={column} />
      ) : stream.frames.length > 0 && !(player.atEnd && opening) ? (
        <Playback {...props} reading={reading} column={column} />
      ) : (
        <Waiting>{waiting}</Waiting>
      )}
      {stream.frames.length > 0 && <PlayerBar player={player} frames={stream.frames} />}
    </section>
  );
}
