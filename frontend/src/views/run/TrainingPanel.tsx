import type { Frame } from "../../api/frames";
import { Savable } from "../../export/save";
import type { Player } from "../../state/player";
import { count, number } from "../../ui/format";
import { Empty } from "../../ui/states";
import { Curves, progressOf } from "./Curves";
import { Net } from "./Net";

export function TrainingPanel({ frames, player }: { frames: Frame[]; player: Player }) {
  const frame = frames[player.step.value];
  if (!frame)
    return (
      <Empty>
        The net and the curves appear with the first epoch, which is one pass over the rows.
      </Empty>
    );
  const sample = frames[0].points;
  return (
    <>
      {sample && (
        <Savable
          title="The net over the rows"
          name="net"
          about="Dots are rows, seen along the two directions in which they vary most. The net of nodes unfolds to cover them."
        >
          <Net frame={frame} sample={sample} />
        </Savable>
      )}
      <Curves runs={[{ name: "", frames }]} shown={[frame]} progress={progressOf(frame)} />
      <p class="hint">
        An epoch is one pass over the rows. This one ended {number(frame.elapsed)} s into training
        {frame.sigma !== null && `, with a neighborhood ${number(frame.sigma)} nodes wide`}. Its
        figures {frame.final ? "use all" : "are estimates from"} {count(frame.sample_size)} rows.
      </p>
    </>
  );
}
