import { type IncomingMessage, request } from "node:http";
import { request as requestSecurely } from "node:https";
import { json } from "node:stream/consumers";
import { JOIN_TIMEOUT_MS } from "./connection.js";

export interface Seat {
  readonly processId: string;
  readonly roomId: string;
  readonly sessionId: string;
  readonly publicAddress?: string;
}

/** Asks matchmaking for a seat. Not with `fetch`, which takes far more CPU a request. */
export async function reserveSeat(url: string, map: string, options: object = {}): Promise<Seat> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const post = (url.startsWith("https:") ? requestSecurely : request)(
      `${url}/matchmake/joinOrCreate/${encodeURIComponent(map)}`,
      { method: "POST", headers: { "content-type": "application/json" }, timeout: JOIN_TIMEOUT_MS },
      resolve,
    );
    post.on("timeout", () => post.destroy(new Error("matchmaking did not answer")));
    post.on("error", reject).end(JSON.stringify(options));
  });
  const answer = (await json(response).catch(() => undefined)) as (Seat & { error?: string }) | undefined;
  if (answer?.sessionId) return answer;
  throw new Error(answer?.error ?? `matchmaking answered HTTP ${response.statusCode} without a seat`);
}

/** The path of the WebSocket that takes the seat. */
export function seatPath({ processId, roomId, sessionId }: Seat): string {
  return `/${processId}/${roomId}?sessionId=${sessionId}`;
}
