import { expect, test } from "vitest";
import { colorize, EMPTY, RAMPS, stopsOf } from "./colors";

const shades = (values: Float64Array) =>
  Array.from(colorize(values, stopsOf(values), RAMPS.value), (color) => RAMPS.value.indexOf(color));

test("a ramp runs from the least value to the greatest, and skips missing ones", () => {
  const values = Float64Array.of(10, Number.NaN, 20, 30);
  expect(stopsOf(values)).toEqual([10, 15, 20, 25, 30]);
  expect([...colorize(values, stopsOf(values), RAMPS.value)]).toEqual([
    RAMPS.value[0],
    EMPTY,
    RAMPS.value[128],
    RAMPS.value[255],
  ]);
});

test("a constant feature has one color and one stop", () => {
  const values = new Float64Array(5).fill(7);
  expect(stopsOf(values)).toEqual([7]);
  expect(new Set(shades(values))).toEqual(new Set([RAMPS.value.indexOf(RAMPS.value[128])]));
});

test("a skewed feature uses the whole ramp, in order", () => {
  const found = shades(Float64Array.from({ length: 100 }, (_, i) => Math.exp(i / 10)));
  expect(found).toEqual(found.toSorted((a, b) => a - b));
  expect(found.filter((shade) => shade < 51).length).toBeLessThan(30);
});
