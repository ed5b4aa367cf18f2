import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, waitFor } from "./activity";

export interface Answer<T> {
  /** The latest value. It stays while the next is on its way, so that nothing flickers. */
  value?: T;
  error?: string;
  loading: boolean;
  /** Changes with each new value, so that another question can depend on this one. */
  version?: string;
  /** Ask again. */
  reload: () => void;
}

/**
 * Ask the server whenever `inputs` change; with no `ask`, there is no value. One question is out
 * at a time and only the newest waits, so a dragged slider or quick typing builds no queue.
 */
export function useAnswer<T>(ask: (() => Promise<T>) | false, inputs: unknown[]): Answer<T> {
  const [state, setState] = useState<{ value?: T; error?: string; to?: string }>({});
  const [tries, setTries] = useState(0);
  const question = JSON.stringify([!ask, tries, inputs]);
  const line = useRef<Promise<unknown>>(Promise.resolve());

  useLayoutEffect(() => {
    let current = true;
    if (!ask) setState({ to: question });
    else {
      line.current = line.current.then(async () => {
        if (!current) return;
        const answer = await waitFor(ask()).then(
          (value) => ({ value }),
          (error) => ({ error: messageOf(error) }),
        );
        if (current || "value" in answer) setState({ ...answer, to: question });
      });
    }
    return () => {
      current = false;
    };
  }, [question]);

  return {
    value: ask ? state.value : undefined,
    error: state.error,
    version: state.to,
    loading: state.to !== question,
    reload: () => setTries((made) => made + 1),
  };
}

/** An action with its own busy and failed states, for a form that shows them in place. */
export function useAction<Args extends unknown[]>(action: (...args: Args) => Promise<unknown>) {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(...args: Args): Promise<void> {
    setState({ busy: true });
    await waitFor(action(...args)).then(
      () => setState({ busy: false }),
      (error) => setState({ busy: false, error: messageOf(error) }),
    );
  }
  return { ...state, run };
}

/** Call a function again and again while it is given. */
export function useRepeat(action: (() => void) | false, ms: number): void {
  useEffect(() => {
    const timer = action ? setInterval(action, ms) : undefined;
    return () => clearInterval(timer);
  }, [!action, ms]);
}
