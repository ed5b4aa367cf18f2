interface Props {
  label: string;
  values: number[];
  /** Drawn in gray behind the values, on the same scale. */
  behind?: number[];
}

/** A small histogram. A bin that holds anything is never too low to see. */
export function Bars({ label, values, behind = [] }: Props) {
  const top = Math.max(...values, ...behind);
  const path = (heights: number[], inset: number) =>
    heights
      .map((value, bin) => {
        const height = value > 0 ? Math.max(0.04, value / top) : 0;
        return `M${bin + inset} 1v${-height}h${1 - 2 * inset}V1z`;
      })
      .join("");
  return (
    <svg
      class="bars"
      viewBox={`0 0 ${values.length} 1`}
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      <path class="behind" d={path(behind, 0)} />
      <path d={path(values, behind.length ? 0.2 : 0.08)} />
    </svg>
  );
}

export const Meter = ({ share, gray }: { share: number; gray?: boolean }) => (
  <div class={gray ? "meter gray" : "meter"}>
    <div style={{ width: `${100 * share}%` }} />
  </div>
);
