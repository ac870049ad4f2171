import type { HttpHeaders } from "../../loadtest/bots/bare-socket.js";
import { bytesHeader } from "../../loadtest/bots/raw-client.js";
import type { Point } from "../../shared/math/geometry.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";

/** A matchmaking request with any path and any body. */
export function postJoin(url: string, path: string, body: string, headers?: HttpHeaders): Promise<Response> {
  return fetch(`${url}/matchmake/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
  });
}

export function byteMessage(type: number, payload: Uint8Array): Buffer {
  return Buffer.concat([Uint8Array.from(bytesHeader(type)), payload]);
}

export function moveMessage(goal: Point, echo: number): Buffer {
  return byteMessage(MessageType.MoveReq, encodeMoveReq(goal, echo));
}

/** A client's frame as it goes over TCP, with any first byte. Its mask is zeros, so a seed fixes every byte. */
export function wireFrame(firstByte: number, payload: Uint8Array): Buffer {
  const { length } = payload;
  const size = length < 126 ? [0x80 | length] : [0x80 | 126, length >>> 8, length & 0xff];
  return Buffer.concat([Uint8Array.of(firstByte, ...size, 0, 0, 0, 0), payload]);
}
