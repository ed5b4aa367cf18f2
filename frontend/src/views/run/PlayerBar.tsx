import { useMemo } from "preact/hooks";
import type { Frame } from "../../api/frames";
import type { Player } from "../../state/player";
import { count, percent } from "../../ui/format";
import { IconButton } from "../../ui/Icon";
import { sizeOf } from "./run";

export const captionOf = (frame: Frame): string =>
  `${sizeOf(frame)} nodes · epoch ${count(frame.epoch)} of ${count(frame.epochs)}`;

/** The first frame of each level. */
export const levelsOf = (frames: Frame[]): Frame[] =>
  frames.filter((frame, index) => frame.level !== frames[index - 1]?.level);

/** The player's steps are either `frames`, or the whole training cut into `steps`. */
export function PlayerBar({
  player,
  frames,
  steps,
}: {
  player: Player;
  frames?: Frame[];
  steps?: number;
}) {
  const step = player.step.value;
  const last = Math.max(1, player.length - 1);
  const frame = frames?.[step];
  const caption = frame ? captionOf(frame) : `${percent(step / (steps ?? last))} of training`;
  const levels = useMemo(
    () =>
      frames &&
      levelsOf(frames).map((first) => (
        <span style={{ left: `${(100 * frames.indexOf(first)) / last}%` }}>{sizeOf(first)}</span>
      )),
    [frames],
  );
  return (
    <div class="player">
      {player.playing ? (
        <IconButton icon="pause" label="Pause" onClick={player.pause} />
      ) : (
        <IconButton icon="play" label="Play the training" onClick={player.play} />
      )}
      <IconButton
        icon="skip"
        label="Skip to the end"
        disabled={player.atEnd}
        onClick={player.skip}
      />
      <div class="track">
        <input
          type="range"
          aria-label="Frame"
          aria-valuetext={caption}
          max={player.length - 1}
          value={step}
          onInput={({ currentTarget }) => player.seek(currentTarget.valueAsNumber)}
        />
        <div class="levels">{levels}</div>
      </div>
      <output class="hint" aria-live="off">
        {caption}
      </output>
    </div>
  );
}
