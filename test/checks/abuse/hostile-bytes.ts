import { Protocol } from "@colyseus/core";
import { pick, type Random } from "../../../shared/math/random.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../../shared/protocol/path-packet.js";
import { encodeDash, encodePace, encodeRoute } from "../../../shared/protocol/timed-requests.js";
import { byteMessage } from "../../support/raw-messages.js";

export const ODD_NUMBERS = [
  Number.NaN,
  Infinity,
  -Infinity,
  -0,
  0,
  5e-324,
  1e308,
  -1e308,
  2 ** 31,
  2 ** 53,
  -1,
];
export const ODD_WORDS = ["", "*", "__proto__", "constructor", "toString", "_$b513", "x".repeat(200), "é☃😀"];

export function below(limit: number, random: Random): number {
  return Math.floor(random() * limit);
}

export function randomBytes(length: number, random: Random): Buffer {
  return Buffer.from(Array.from({ length }, () => below(256, random)));
}

/** Cuts the bytes short, lengthens them, changes a few, or leaves them be. */
export function mutate(bytes: Uint8Array, random: Random): Buffer {
  const copy = Buffer.from(bytes);
  const kind = below(4, random);
  if (kind === 0) return copy.subarray(0, below(copy.length + 1, random));
  if (kind === 1) return Buffer.concat([copy, randomBytes(1 + below(8, random), random)]);
  for (let count = kind === 2 ? 1 + below(4, random) : 0; count > 0; count--)
    copy[below(copy.length, random)] = pick([0, 0x7f, 0x80, 0xff, below(256, random)], random);
  return copy;
}

/** What a client knows of itself. Requests built on it get past the first checks, to the later ones. */
export interface Whereabouts {
  readonly x: number;
  readonly y: number;
  readonly tick: number;
  readonly mapVersion: number;
}

export function oddMoveReq({ x, y, tick }: Whereabouts, random: Random): Uint8Array {
  const near = (value: number): number =>
    random() < 0.2
      ? pick(ODD_NUMBERS, random)
      : value + pick([0, 1e-9, 4, 8, 24], random) * (below(3, random) - 1);
  return encodeMoveReq({ x: near(x), y: near(y) }, pick([0, tick * 50, 2 ** 32 - 1], random));
}

export function oddClaim({ x, y, tick, mapVersion }: Whereabouts, random: Random): Uint8Array {
  const rarely = (usual: number, odd: readonly number[]): number =>
    random() < 0.05 ? pick(odd, random) : usual;
  const at = { x: Math.floor(x / 8), y: Math.floor(y / 8), tick: 0 };
  const points = Array.from({ length: pick([0, 1, 2, 2, 3, 5, 128, 129, 600], random) }, () => {
    const point = { x: rarely(at.x, [-32768, 32767]), y: at.y, tick: rarely(at.tick, [0, 65535]) };
    at[random() < 0.5 ? "x" : "y"] += below(3, random) - 1;
    at.tick += pick([0, 1, 6, 6, 6, 40], random);
    return point;
  });
  const startTick = rarely(Math.max(0, tick + below(20, random) - 10), [0, 2 ** 32 - 1]);
  return encodePathPacket({ pathId: rarely(tick, [0, 2 ** 32 - 1]), mapVersion, startTick, points });
}

export function oddRoute({ x, y, tick }: Whereabouts, random: Random): Uint8Array {
  const corners = Array.from({ length: pick([0, 1, 1, 2, 5, 60, 61], random) }, (_, index) => ({
    x: rarelyOdd(x + pick([0, 1e-9, 4, 8, 2000], random) * (index % 2 ? 0 : 1), random),
    y: y + below(9, random) - 4,
  }));
  return encodeRoute({ startTick: oddTick(tick, random), corners });
}

export function oddPace({ tick }: Whereabouts, random: Random): Uint8Array {
  return encodePace({
    startTick: oddTick(tick, random),
    pace: pick([3 * random(), pick(ODD_NUMBERS, random)], random),
  });
}

export function oddDash({ tick }: Whereabouts, random: Random): Uint8Array {
  const part = (): number => pick([random() - 0.5, pick(ODD_NUMBERS, random)], random);
  return encodeDash({ startTick: oddTick(tick, random), direction: { x: part(), y: part() } });
}

function oddTick(tick: number, random: Random): number {
  return pick(
    [tick, tick, tick + below(14, random), Math.max(0, tick - below(50, random)), 0, 2 ** 32 - 1],
    random,
  );
}

function rarelyOdd(usual: number, random: Random): number {
  return random() < 0.05 ? pick(ODD_NUMBERS, random) : usual;
}

/** MessagePack of a few hundred bytes whose references spell out a tree of 2^`depth` leaves. */
export function referenceBomb(depth: number): Buffer {
  const name = (id: number): number[] => [0xd6, 0x69, 0, 0, 0, id];
  const pointAt = (id: number): number[] => [0xd6, 0x70, 0, 0, 0, id];
  let tree = [...name(0), 0x91, 0x01];
  for (let id = 1; id <= depth; id++) tree = [...name(id), 0x92, ...tree, ...pointAt(id - 1)];
  return Buffer.from(tree);
}

/** An array of `shapes` kinds of object, each used often enough for msgpackr to compile a reader for it. */
export function manyShapes(shapes: number, random: Random): Buffer {
  const letter = (): number => 0x61 + below(26, random);
  const shape = (): number[] => [
    0xd4,
    0x72,
    0x40,
    0x91,
    0xa3,
    letter(),
    letter(),
    letter(),
    1,
    0x40,
    1,
    0x40,
    1,
    0x40,
    1,
  ];
  const count = shapes * 4;
  return Buffer.from([0xdc, count >>> 8, count & 0xff, ...Array.from({ length: shapes }, shape).flat()]);
}

function oddMsgpack(random: Random): Uint8Array {
  const repeated = (bytes: readonly number[], times: number): Buffer =>
    Buffer.alloc(bytes.length * times, Uint8Array.from(bytes));
  const extension = (): number =>
    pick([0, 0x42, 0x62, 0x65, 0x69, 0x70, 0x72, 0x73, 0x74, 0x78, 0xff], random);
  const token = (): Buffer =>
    random() < 0.3
      ? Buffer.of(0xd4 + below(5, random), extension(), ...randomBytes(below(5, random), random))
      : Buffer.of(pick([0x40, 0x81, 0x91, 0x92, 0xa1, 0x01, 0xc0 + below(32, random)], random));
  return pick(
    [
      () => Buffer.of(),
      () => randomBytes(below(64, random), random),
      () => Buffer.concat(Array.from({ length: below(30, random) }, token)),
      () => repeated([0x91], 3800),
      () => repeated([0x81, 0xa1, 0x61], 1200),
      () => repeated([0xdd, 0x01, 0xff, 0xff, 0xff], 700),
      () => Buffer.of(pick([0xc6, 0xc9, 0xdb, 0xdd, 0xdf], random), 0xff, 0xff, 0xff, 0xff),
      () => Buffer.concat([referenceBomb(40), Buffer.of(0)]),
      () => Buffer.concat([Buffer.of(0xd4, 0x65, 0, 0x92, 0xa1, 0x45), referenceBomb(40)]),
      () => Buffer.concat([Buffer.of(0x81, 0xa9), Buffer.from("__proto__"), Buffer.of(0x81, 0xa1, 0x61, 1)]),
      () => manyShapes(below(250, random), random),
    ],
    random,
  )();
}

function oddType(random: Random): Buffer {
  if (random() < 0.3) return Buffer.of(0xc0 + below(32, random), ...randomBytes(below(9, random), random));
  const text = random() < 0.2 ? randomBytes(below(40, random), random) : Buffer.from(pick(ODD_WORDS, random));
  return Buffer.concat([
    text.length < 32 ? Buffer.of(0xa0 | text.length) : Buffer.of(0xd9, text.length),
    text,
  ]);
}

/** The payload of one WebSocket message: one of Truestep's, one of Colyseus's, or neither. */
export function oddMessage(self: Whereabouts, random: Random): Buffer {
  const typed = (...start: number[]): Buffer =>
    Buffer.concat([Buffer.from(start), oddType(random), oddMsgpack(random)]);
  const message = pick(
    [
      () => byteMessage(MessageType.MoveReq, oddMoveReq(self, random)),
      () => byteMessage(MessageType.FarMoveReq, oddMoveReq(self, random)),
      () => byteMessage(MessageType.PathClaim, oddClaim(self, random)),
      () => byteMessage(MessageType.RouteClaim, oddRoute(self, random)),
      () => byteMessage(MessageType.Pace, oddPace(self, random)),
      () => byteMessage(MessageType.Dash, oddDash(self, random)),
      () => byteMessage(0x0200 + below(32, random), randomBytes(below(40, random), random)),
      () => typed(pick([Protocol.ROOM_DATA, Protocol.ROOM_DATA_BYTES], random)),
      () => typed(Protocol.ROOM_REQUEST, below(128, random)),
      // Every protocol code, with every combination of modifier bits.
      () => typed(below(256, random)),
    ],
    random,
  )();
  return random() < 0.3 ? mutate(message, random) : message;
}
