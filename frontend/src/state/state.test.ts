import { expect, test } from "vitest";
import { advance, thinned } from "./pace";
import { fromRanges, toRanges } from "./ranges";

test("a selection survives the URL", () => {
  expect(toRanges([12, 4, 3, 5, 100, 4])).toBe("3-5.12.100");
  expect(fromRanges("3-5.12.100", 101)).toEqual([3, 4, 5, 12, 100]);
});

test("a mangled URL selects only nodes that exist", () => {
  expect(fromRanges("x.7-2..8-99999999999.40", 10)).toEqual([8, 9]);
});

test.each([1, 4, 200])("playback shows every level and ends in seconds: %i epochs each", (each) => {
  const frames = Array.from({ length: 5 * each }, (_, i) => ({
    epoch: i + 1,
    level: Math.floor(i / each),
    epochs: 5 * each,
  }));
  const levels = new Set<number>();
  let ms = 0;
  for (let at = 0; at < frames.length; ms += 100, at = advance(frames, at, 100)) {
    levels.add(frames[Math.floor(at)].level);
  }
  expect([...levels]).toEqual([0, 1, 2, 3, 4]);
  expect(ms).toBeGreaterThan(3000);
  expect(ms).toBeLessThan(6000);
});

test("frames that would fill the memory are thinned evenly, and no level is lost", () => {
  let kept: { epoch: number; epochs: number; level: number }[] = [];
  for (let epoch = 1; epoch <= 1000; epoch++) {
    kept = thinned([...kept, { epoch, epochs: 1000, level: Number(epoch > 333) }], 50);
  }
  const epochs = kept.map(({ epoch }) => epoch);
  expect(epochs).toHaveLength(50);
  expect(epochs).toEqual(expect.arrayContaining([1, 334, 1000]));
  expect(Math.max(...epochs.slice(1).map((epoch, at) => epoch - epochs[at]))).toBeLessThan(50);
});
