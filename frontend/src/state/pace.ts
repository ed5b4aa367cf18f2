/** How long playback stays on each frame. */

interface Paced {
  epochs: number;
  level: number;
}

export const GROWTH_MS = 450;
const WHOLE_RUN_MS = 3000;
const LONGEST_MS = 250;

const startsLevel = (frames: Paced[], index: number): boolean =>
  index === 0 || frames[index].level !== frames[index - 1].level;

/** Any run plays in a few seconds, with time at each level for its nodes to grow. */
export const dwell = (frames: Paced[], index: number): number =>
  Math.min(LONGEST_MS, WHOLE_RUN_MS / frames[index].epochs) +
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
