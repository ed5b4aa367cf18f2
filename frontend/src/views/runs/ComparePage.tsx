/** Two runs, played at the same share of their training. */

import type { Schema } from "../../api/client";
import type { Frame } from "../../api/frames";
import { getRun } from "../../api/library";
import { SavePicture } from "../../export/save";
import { Legend, Swatch } from "../../map/Legend";
import { MapCanvas } from "../../map/MapCanvas";
import { useAnswer } from "../../state/answer";
import { usePlayer } from "../../state/player";
import { link, route, setView } from "../../state/route";
import { number } from "../../ui/format";
import { Empty, Loaded, Waiting } from "../../ui/states";
import { Tabs } from "../../ui/Tabs";
import { useTitle } from "../../ui/title";
import { Curves, progressOf, RUN_COLORS } from "../run/Curves";
import { captionOf, PlayerBar } from "../run/PlayerBar";
import { LIVE, READINGS, type Reading, readingTabs } from "../run/readings";
import { useRun } from "../run/run";
import { ColumnChoice, chosen, useFrameScene } from "../run/Stage";

const STEPS = 100;
const STEP_MS = 70;

function Side({ frame, reading, feature }: { frame: Frame; reading: Reading; feature: string }) {
  const scene = useFrameScene(frame, reading, feature);
  return (
    <>
      <p class="hint">
        {captionOf(frame)} · {number(frame.elapsed, 2)} s
      </p>
      <div class="view">
        <MapCanvas scene={scene} />
        <Legend layer={scene.layer} />
      </div>
    </>
  );
}

function Compare({ firsts }: { firsts: Schema["Run"][] }) {
  const { view } = route.value;
  const sides = [useRun(firsts[0]), useRun(firsts[1])];
  const reached = sides.map(({ stream: { complete, frames } }) =>
    complete ? 1 : frames.length && progressOf(frames[frames.length - 1]),
  );
  const length = Math.floor(STEPS * Math.min(...reached)) + 1;
  const complete = sides.every(({ stream }) => stream.complete);
  const player = usePlayer({
    length,
    complete,
    advance: (position, ms) => Math.min(length, position + ms / STEP_MS),
  });
  const progress = player.step.value / STEPS;

  const runs = sides.map(({ run, stream }) => ({ name: run.name, frames: stream.frames }));
  const shown = runs.flatMap(
    ({ frames }) => frames.findLast((frame) => progressOf(frame) <= progress) ?? [],
  );
  if (sides.some(({ stream }) => stream.complete && !stream.frames.length)) {
    return (
      <Empty>
        One of these runs has no frames to play. <a href={link("history")}>Choose others</a>
      </Empty>
    );
  }
  if (shown.length < 2) return <Waiting>Waiting for both runs to finish an epoch…</Waiting>;
  const features = shown[0].features.filter((name) => shown[1].features.includes(name));
  const offered = LIVE.filter((reading) => reading !== "feature" || features.length);
  const [reading, feature] = [chosen(offered, view.reading), chosen(features, view.feature)];

  return (
    <section class="card stage compare picture" aria-label="Comparison">
      <div class="row">
        <Tabs
          label="Reading"
          tabs={readingTabs(offered)}
          current={reading}
          onChange={(to) => setView({ reading: to })}
        />
        {reading === "feature" && (
          <ColumnChoice part="feature" columns={features} value={feature} />
        )}
        <p class="hint">{READINGS[reading].about}</p>
        <span class="push" />
        <SavePicture name="comparison" />
      </div>
      <div class="pair">
        {sides.map(({ run }, at) => (
          <section>
            <h2 class="row">
              <Swatch color={`var(--${RUN_COLORS[at]})`} />
              <a class="clip" dir="auto" href={link(`run/${run.id}`)}>
                {run.name}
              </a>
              {run.resolved_settings && (
                <span class="tag">{`${run.resolved_settings.algorithm}`}</span>
              )}
            </h2>
            <Side frame={shown[at]} reading={reading} feature={feature} />
          </section>
        ))}
        <div class="scroller">
          <Curves runs={runs} shown={shown} progress={progress} />
        </div>
      </div>
      <PlayerBar player={player} steps={STEPS} />
    </section>
  );
}

export function ComparePage({ ids }: { ids: string[] }) {
  useTitle("Two runs");
  const runs = useAnswer(() => Promise.all(ids.map(getRun)), []);
  return (
    <>
      <div class="heading">
        <h1>Two runs, side by side</h1>
      </div>
      <Loaded answer={runs} waiting="Loading the runs…">
        {(firsts) => <Compare firsts={firsts} />}
      </Loaded>
    </>
  );
}
