/** What the page is waiting for, and the last thing that went wrong. */

import { signal } from "@preact/signals";

export const waits = signal(0);
export const failure = signal<string | null>(null);

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** Show the page's progress bar until some work ends. */
export async function waitFor<T>(work: Promise<T>): Promise<T> {
  waits.value = waits.peek() + 1;
  try {
    return await work;
  } finally {
    waits.value = waits.peek() - 1;
  }
}

export function report(error: unknown): void {
  failure.value = messageOf(error);
}

/** Do what the user asked for, and tell them if it fails. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  failure.value = null;
  await waitFor(action()).catch(report);
}
