/** Which frames playback keeps, and how long it stays on each. */

interface Paced {
  epoch: number;
  epochs: number;
  level: number;
}

export const GROWTH_MS = 450;
const WHOLE_RUN_MS = 3000;
const LONGEST_MS = 250;

const startsLevel = (frames: Paced[], index: number): boolean =>
  index === 0 || frames[index].level !== frames[index - 1].level;

/** The epochs that a frame stands for: more than one where frames were thinned. */
const span = (frames: Paced[], index: number): number =>
  Math.max(1, frames[index].epoch - (frames[index - 1]?.epoch ?? 0));

/** Any run plays in a few seconds, with time at each level for its nodes to grow. */
const dwell = (frames: Paced[], index: number): number =>
  Math.min(LONGEST_MS, (WHOLE_RUN_MS * span(frames, index)) / frames[index].epochs) +
  (startsLevel(frames, index) ? GROWTH_MS : 0);

/**
 * Move a position on by some time. Its whole part is a frame, and the rest is the share of that
 * frame's time already spent. It never skips a level, and ends at `frames.length`.
 */
export function advance(frames: Paced[], position: number, ms: number): number {
  for (let index = Math.floor(position); index < frames.length; position = ++index) {
    const left = (index + 1 - position) * dwell(frames, index);
    if (ms < left) return position + ms / dwell(frames, index);
    ms = index + 1 < frames.length && startsLevel(frames, index + 1) ? 0 : ms - left;
  }
  return frames.length;
}

/** Past `most` frames, drop the one that is missed least. The last, and each level's first, stay. */
export function thinned<T extends Paced>(frames: T[], most: number): T[] {
  if (frames.length <= most) return frames;
  const gaps = frames.map((_, at) =>
    startsLevel(frames, at) || !frames[at + 1]
      ? Infinity
      : frames[at + 1].epoch - frames[at - 1].epoch,
  );
  const least = Math.min(...gaps);
  return least === Infinity ? frames : frames.toSpliced(gaps.indexOf(least), 1);
}
