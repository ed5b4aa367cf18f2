import { signal } from "@preact/signals";

const least = signal(0);

/** Canvas pixels to a CSS pixel. A component that reads it paints again when it changes. */
export const resolution = (): number => Math.max(least.value, devicePixelRatio);

/** Do some work while every canvas is painted finely enough for print. */
export async function sharply<T>(work: () => Promise<T>): Promise<T> {
  least.value = 2;
  await new Promise(requestAnimationFrame);
  return work().finally(() => {
    least.value = 0;
  });
}
