import type { Schema } from "../../api/client";
import { useFrames } from "../../api/frames";
import { getRun, isActive } from "../../api/library";
import { useAnswer, useRepeat } from "../../state/answer";
import { number } from "../../ui/format";

type Run = Schema["Run"];

/** A run and its frames, both kept up to date. */
export function useRun(first: Run) {
  const stream = useFrames(first.id);
  const answer = useAnswer(() => getRun(first.id), [stream.complete, stream.frames.length > 0]);
  const run = answer.value ?? first;
  useRepeat(isActive(run) && answer.reload, 2000);
  return { run, stream, reload: answer.reload };
}

export const sizeOf = (map: { rows?: unknown; cols?: unknown }): string =>
  `${map.rows}×${map.cols}`;

export function describeRun(run: Run): string {
  const settings = run.resolved_settings;
  if (!settings) return run.status;
  const shapes = settings.topology === "hexagonal" ? "hexagons" : "squares";
  return `${settings.algorithm} · ${sizeOf(settings)} ${shapes}${settings.toroidal ? ", edges joined" : ""}`;
}

export function describeTraining({ device, seconds, status }: Run): string {
  const verb = status === "stopped" ? "stopped early" : "trained";
  const time =
    seconds === null ? "" : ` ${status === "stopped" ? "after" : "in"} ${number(seconds, 2)} s`;
  return device ? `${verb} on the ${device === "cuda" ? "GPU" : "CPU"}${time}` : "";
}
