/** The waiting, empty and failed states that every view shares. */

import type { ComponentChildren } from "preact";
import type { Answer } from "../state/answer";
import { Icon } from "./Icon";

interface Children {
  children: ComponentChildren;
}

export const Waiting = ({ children }: Children) => (
  <p class="waiting" role="status">
    <span class="spinner" />
    {children}
  </p>
);

export const Empty = ({ children }: Children) => <div class="empty">{children}</div>;

export const Problem = ({ children }: Children) => (
  <div class="problem" role="alert">
    {children}
  </div>
);

export const Notices = ({ notices }: { notices: string[] }) =>
  notices.length ? (
    <ul class="notices">
      {notices.map((notice) => (
        <li>
          <Icon name="info" />
          <span>{notice}</span>
        </li>
      ))}
    </ul>
  ) : null;

interface LoadedProps<T> {
  answer: Answer<T>;
  waiting: string;
  children: (value: T) => ComponentChildren;
}

export function Loaded<T>({ answer, waiting, children }: LoadedProps<T>) {
  if (answer.value !== undefined) return <>{children(answer.value)}</>;
  if (!answer.error) return <Waiting>{waiting}</Waiting>;
  return (
    <Problem>
      <span>{answer.error}</span>
      <button type="button" onClick={answer.reload}>
        Try again
      </button>
    </Problem>
  );
}
