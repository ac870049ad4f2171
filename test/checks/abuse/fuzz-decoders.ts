import { Grid } from "../../../shared/map/grid.js";
import { pick, type Random } from "../../../shared/math/random.js";
import { decodePong, decodeU32 } from "../../../shared/protocol/control.js";
import { decodeCellChanges, decodeMapInfo, encodeMapInfo } from "../../../shared/protocol/map-info.js";
import { decodeMoveReq } from "../../../shared/protocol/move-req.js";
import { decodeOwnMotion } from "../../../shared/protocol/own-motion.js";
import { decodePathPacket } from "../../../shared/protocol/path-packet.js";
import { decodeReply } from "../../../shared/protocol/reply.js";
import { below, mutate, oddClaim, oddMoveReq, randomBytes } from "./hostile-bytes.js";

const DECODERS = [
  decodeMoveReq,
  decodePathPacket,
  decodeReply,
  decodeU32,
  decodePong,
  decodeOwnMotion,
  decodeMapInfo,
  decodeCellChanges,
];
const SOMEWHERE = { x: 36, y: 36, tick: 100, mapVersion: 1 };

/** Gives each of `count` inputs to every decoder. Returns a line for each that threw. */
export function fuzzDecoders(count: number, random: Random): string[] {
  const mapInfo = encodeMapInfo({
    name: "field",
    grid: Grid.fromRows(["..#.", "#...", "...."]),
    portals: [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
    aoiBlockCells: 16,
  });
  const sources = [
    (): Uint8Array => randomBytes(below(120, random), random),
    (): Uint8Array => oddMoveReq(SOMEWHERE, random),
    (): Uint8Array => oddClaim(SOMEWHERE, random),
    (): Uint8Array => mapInfo,
  ];
  const faults: string[] = [];
  for (let index = 0; index < count; index++) {
    const input = mutate(pick(sources, random)(), random);
    for (const decoder of DECODERS) {
      try {
        decoder(input);
      } catch (error) {
        faults.push(`${decoder.name} threw on ${input.toString("hex")}: ${error}`);
      }
    }
  }
  return faults;
}
