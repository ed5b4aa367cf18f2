/** Follows a run's socket, which sends every frame so far, then live ones, then a status. */

import { useEffect, useState } from "preact/hooks";
import { thinned } from "../state/pace";
import { BASE, type Schema } from "./client";

export type Frame = Schema["Frame"];
export interface Stream {
  frames: Frame[];
  /** No more frames will come. */
  complete: boolean;
  /** The socket closed early, and another is being tried. */
  dropped: boolean;
}

const RETRY_MS = 1000;
const MOST_BYTES = 2 ** 29;

export function useFrames(run: string): Stream {
  const [stream, setStream] = useState<Stream>({ frames: [], complete: false, dropped: false });
  useEffect(() => {
    let frames: Frame[] = [];
    let received = 0;
    let [complete, dropped] = [false, false];
    let [retry, redraw] = [0, 0];
    let socket: WebSocket;
    function publish(): void {
      cancelAnimationFrame(redraw);
      redraw = requestAnimationFrame(() => setStream({ frames, complete, dropped }));
    }
    function connect(): void {
      const path = `api/runs/${encodeURIComponent(run)}/frames?after=${received}`;
      socket = new WebSocket(BASE.replace(/^http/, "ws") + path);
      socket.onmessage = ({ data }) => {
        const message: Frame | Schema["StatusMessage"] = JSON.parse(data);
        if ("epoch" in message) {
          received++;
          frames = thinned([...frames, message], MOST_BYTES / data.length);
        } else complete = true;
        dropped = false;
        publish();
      };
      socket.onclose = () => {
        dropped = !complete;
        if (dropped) retry = setTimeout(connect, RETRY_MS);
        publish();
      };
    }
    connect();
    return () => {
      clearTimeout(retry);
      socket.onclose = socket.onmessage = null;
      socket.close();
    };
  }, [run]);
  return stream;
}
