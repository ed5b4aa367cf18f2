import { expect, test } from "vitest";
import { number, percent, ticks } from "./format";

test("a number keeps its whole part and three digits", () => {
  const written = [0, 0.12345, -42.18, 123456.7, 2e-7, null].map((value) => number(value));
  expect(written).toEqual(["0", "0.123", "-42.2", "123,457", "2.00e-7", "–"]);
});

test("close values get the digits that tell them apart", () => {
  expect(ticks([1013.21, 1013.29])).toEqual(["1,013.2", "1,013.3"]);
  expect(ticks([0.123456789, 0.123456789])).toEqual(["0.123", "0.123"]);
});

test("a few rows are never 0%", () => {
  expect([0, 0.001, 0.999, 1].map(percent)).toEqual(["0%", "<1%", ">99%", "100%"]);
});
