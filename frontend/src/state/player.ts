/** Plays a run's frames. The view's `frame` holds a pause, and `play` a playback under way. */

import { type ReadonlySignal, useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { indexIn, route, setView } from "./route";

/** What is played: `length` steps, of which more may come while it is not `complete`. */
interface Reel {
  length: number;
  complete: boolean;
  advance: (position: number, ms: number) => number;
}

export interface Player {
  /** Changes many times a second, so read it only in the components that show a frame. */
  step: ReadonlySignal<number>;
  length: number;
  playing: boolean;
  /** Neither playing nor paused on a frame: the finished map is shown. */
  atEnd: boolean;
  play: () => void;
  pause: () => void;
  seek: (step: number) => void;
  skip: () => void;
}

const LONGEST_TICK_MS = 100;

export function usePlayer(reel: Reel): Player {
  const { view } = route.value;
  const paused = indexIn(view.frame);
  const playing = "play" in view;
  const step = useSignal(0);
  const live = useMemo(() => ({ reel, position: 0 }), []);
  live.reel = reel;
  const last = Math.max(0, reel.length - 1);
  const skip = () => setView({ frame: undefined, play: undefined });
  const seek = (to: number) =>
    to >= last && reel.complete ? skip() : setView({ frame: to, play: undefined });

  useEffect(() => {
    if (playing) return;
    live.position = Math.min(paused ?? last, last);
    step.value = live.position;
  }, [playing, paused, last]);

  useEffect(() => {
    if (!playing) return;
    let before = performance.now();
    let request = requestAnimationFrame(function tick() {
      const { length, complete, advance } = live.reel;
      const now = performance.now();
      live.position = advance(live.position, Math.min(now - before, LONGEST_TICK_MS));
      before = now;
      step.value = Math.max(0, Math.min(Math.floor(live.position), length - 1));
      if (complete && live.position >= length) skip();
      else request = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(request);
  }, [playing]);

  return {
    step,
    length: reel.length,
    playing,
    atEnd: !playing && paused === undefined,
    play() {
      if (step.peek() >= last && reel.complete) live.position = step.value = 0;
      setView({ frame: undefined, play: 1 });
    },
    pause: () => seek(step.peek()),
    seek,
    skip,
  };
}
