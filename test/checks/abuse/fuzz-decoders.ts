import { Grid } from "../../../shared/map/grid.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { pick, type Random } from "../../../shared/math/random.js";
import { decodePong, decodeU32 } from "../../../shared/protocol/control.js";
import { decodeCellChanges, decodeMapInfo, encodeMapInfo } from "../../../shared/protocol/map-info.js";
import { decodeMoveReq } from "../../../shared/protocol/move-req.js";
import { decodeOwnMotion } from "../../../shared/protocol/own-motion.js";
import { decodeOwnState, encodeOwnState } from "../../../shared/protocol/own-state.js";
import { decodePathPacket } from "../../../shared/protocol/path-packet.js";
import { decodeReply } from "../../../shared/protocol/reply.js";
import { decodeTerrainInfo, encodeTerrainInfo } from "../../../shared/protocol/terrain-info.js";
import { dashCodec, paceCodec, routeCodec } from "../../../shared/protocol/timed-requests.js";
import {
  below,
  mutate,
  oddClaim,
  oddDash,
  oddMoveReq,
  oddPace,
  oddRoute,
  randomBytes,
} from "./hostile-bytes.js";

const ROWS = ["..#.", "#~~.", "...."];
const GRID = Grid.fromRows(ROWS);
const DECODERS = [
  decodeMoveReq,
  decodePathPacket,
  decodeReply,
  decodeU32,
  decodePong,
  decodeOwnMotion,
  decodeMapInfo,
  decodeCellChanges,
  decodeOwnState,
  function decodeTerrain(bytes: Uint8Array) {
    return decodeTerrainInfo(bytes, GRID);
  },
  ...[routeCodec, paceCodec, dashCodec].map(({ decode }) => decode),
];
const SOMEWHERE = { x: 36, y: 36, tick: 100, mapVersion: 1 };

/** Gives each of `count` inputs to every decoder. Returns a line for each that threw. */
export function fuzzDecoders(count: number, random: Random): string[] {
  const mapInfo = encodeMapInfo({
    name: "field",
    grid: GRID,
    portals: [],
    tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
    aoiBlockCells: 16,
  });
  const terrainInfo = encodeTerrainInfo(Terrain.fromRows(ROWS, { "~": { name: "swamp", speed: 0.4 } }));
  const ownState = encodeOwnState({
    motion: {
      track: [{ ...SOMEWHERE, allowance: 22, effort: 0 }],
      speed: 32,
      rooted: false,
      lastPathId: null,
      paces: [{ tick: 0, pace: 1.5 }],
      dashRule: { distance: 24, durationTicks: 3, cooldownTicks: 20 },
      dashOrPush: { kind: "push", startTick: 97, endTick: 100, velocity: { x: 8, y: 0 } },
    },
    requestCount: 1,
    epoch: 1,
    teleported: false,
    radius: 3,
    factors: [[0, 1]],
  });
  const sources = [
    (): Uint8Array => randomBytes(below(120, random), random),
    (): Uint8Array => oddMoveReq(SOMEWHERE, random),
    (): Uint8Array => oddClaim(SOMEWHERE, random),
    (): Uint8Array => pick([oddRoute, oddPace, oddDash], random)(SOMEWHERE, random),
    (): Uint8Array => mapInfo,
    (): Uint8Array => terrainInfo,
    (): Uint8Array => ownState,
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
