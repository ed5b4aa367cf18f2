import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** The size of the element that is given `ref`; zero until it is laid out. */
export function useSize<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const [[width, height], setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const element = ref.current as T;
    const observer = new ResizeObserver(() => setSize([element.clientWidth, element.clientHeight]));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, width, height };
}

export const px = (length: number): string => `${length}px`;
