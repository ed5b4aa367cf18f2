/** The parts that say what sets some rows apart. The side panel and the report share them. */

import type { ComponentChildren } from "preact";
import type { Schema } from "../../api/client";
import { categoryColor } from "../../map/colors";
import { Meter } from "../../ui/Bars";
import { percent, plural, ticks } from "../../ui/format";

const FULL_EFFECT = 2;

export const clusterTitle = (cluster: Schema["Cluster"]): string =>
  `${cluster.id} · ${cluster.name}`;

export const ClusterNumber = ({ id }: { id: number }) => (
  <span class="number" style={{ "--color": categoryColor(id) }}>
    {id}
  </span>
);

interface ContrastProps {
  feature: string;
  values: [own: number, other: number];
  word: string;
  /** A small bar. */
  children: ComponentChildren;
}

/** A feature's value beside the one that it is measured against. */
export function Contrast({ feature, values, word, children }: ContrastProps) {
  const [own, other] = ticks(values);
  return (
    <div class="trait">
      <bdi class="clip" title={feature}>
        {feature}
      </bdi>
      <span>
        <b>{own}</b>{" "}
        <span class="quiet">
          {word} {other}
        </span>
      </span>
      {children}
    </div>
  );
}

export function Trait({ trait: { feature, mean, rest, effect } }: { trait: Schema["Trait"] }) {
  const length = Math.min(1, Math.abs(effect) / FULL_EFFECT) * 24;

  const label = `${Math.abs(effect).toFixed(1)} standard deviations ${effect > 0 ? "higher" : "lower"}`;
  return (
    <Contrast feature={feature} values={[mean, rest]} word="vs">
      <svg class="effect" role="img">
        <title>{label}</title>
        <line x1="24" x2="24" y2="12" />
        <rect
          class={effect > 0 ? "up" : "down"}
          x={effect > 0 ? 24 : 24 - length}
          y="3"
          width={length}
          height="6"
          rx="1.5"
        />
      </svg>
    </Contrast>
  );
}

export function LabelMix({ mix }: { mix: Schema["LabelMix"] }) {
  return (
    <div class="stack tight">
      <h3 dir="auto">{mix.column}</h3>
      {mix.values.map(({ value, share }) => (
        <div class="trait">
          <bdi class="clip">{value}</bdi>
          <b>{percent(share)}</b>
          <Meter share={share} />
        </div>
      ))}
    </div>
  );
}

/** A cluster's size, its most common value of the map's label, and its strongest traits. */
export function ClusterFacts({
  cluster,
  label,
  most,
}: {
  cluster: Schema["Cluster"];
  label: string | null;
  most: number;
}) {
  const common = cluster.labels.find(({ column }) => column === label)?.values[0];
  return (
    <>
      <p class="hint">
        {plural(cluster.size, "row")} ({percent(cluster.share)})
        {common && (
          <>
            {" "}
            · {percent(common.share)} are “<bdi>{common.value}</bdi>”
          </>
        )}
      </p>
      {cluster.traits.slice(0, most).map((trait) => (
        <Trait trait={trait} />
      ))}
    </>
  );
}
