import { count, ticks } from "../ui/format";
import { CATEGORY_COUNT, categoryColor, css, EMPTY } from "./colors";
import type { Layer } from "./layers";

export const Swatch = ({ color }: { color: string }) => (
  <span class="swatch" style={{ background: color }} />
);

function Ramp({ ramp, stops }: { ramp: Uint32Array; stops: number[] }) {
  const places = stops.length > 1 ? [0, 32, 64, 96, 128, 160, 192, 224, 255] : [128, 128];
  const background = `linear-gradient(to right, ${places.map((at) => css(ramp[at]))})`;
  return (
    <div class="ramp">
      <div style={{ background }} />
      <div class="ticks">
        {ticks(stops).map((text) => (
          <span>{stops.length > 1 ? text : `always ${text}`}</span>
        ))}
      </div>
    </div>
  );
}

export function Legend({ layer: { title, key, colors } }: { layer: Layer }) {
  const names = "names" in key ? key.names : [];
  return (
    <div class={names.length > 4 ? "legend crowded" : "legend"}>
      <b dir="auto">{title}</b>
      {"ramp" in key && <Ramp {...key} />}
      {names.length <= CATEGORY_COUNT &&
        names.map((name, code) => (
          <span class="keyed">
            <Swatch color={categoryColor(code)} />
            <bdi title={name}>{name}</bdi>
          </span>
        ))}
      {names.length > CATEGORY_COUNT && (
        <span>
          {count(names.length)} values share these colors. Point at a node to see its own.
        </span>
      )}
      {colors.includes(EMPTY) && (
        <span class="keyed none">
          <Swatch color={css(EMPTY)} />
          no rows
        </span>
      )}
    </div>
  );
}

/** A small legend, with only the least and the greatest value. */
export function RampEnds({ layer: { key } }: { layer: Layer }) {
  if (!("ramp" in key)) return null;
  return (
    <Ramp
      ramp={key.ramp}
      stops={key.stops.filter((_, at) => at === 0 || at === key.stops.length - 1)}
    />
  );
}
