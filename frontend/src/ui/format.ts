const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

const significant = Array.from(
  { length: 9 },
  (_, at) => new Intl.NumberFormat("en-US", { maximumSignificantDigits: at + 1 }),
);

export const count = (value: number): string => whole.format(value);

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A value to `digits` significant digits, but with every digit of its whole part. */
export function number(value: number | null | undefined, digits = 3): string {
  if (value == null || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(digits - 1);
  if (size >= 10 ** (digits - 1)) return count(value);
  return significant[digits - 1].format(value);
}

/** Values with as many digits as it takes to tell them apart. */
export function ticks(values: number[]): string[] {
  const written = (digits: number) => values.map((value) => number(value, digits));
  const distinct = new Set(values).size;
  const enough = [3, 4, 5, 6, 7, 8, 9].find((digits) => new Set(written(digits)).size === distinct);
  return written(enough ?? 3);
}

/** A share that is neither none nor all never reads as 0% or 100%. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

export const dateTime = (moment: string): string =>
  new Date(moment).toLocaleString("en-US", { dateStyle: "medium", timeStyle: "short" });
