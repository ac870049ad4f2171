import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import type { GameMap } from "../map/game-map.js";
import { Grid } from "../map/grid.js";
import { type MapPart, withParts } from "../map/parts.js";
import { Sides } from "../map/sides.js";
import type { Cell } from "../math/geometry.js";
import { failure, type Result } from "../movement/reasons.js";
import { viewOf } from "./messages.js";

/** What a client needs to know of the map that it is on. */
export interface MapInfo extends Omit<GameMap, "spawns"> {
  /** Empty unless it is a world. */
  readonly parts: readonly MapPart[];
  partAt(cell: Cell): MapPart | undefined;
  /** The side of an area-of-interest block. */
  readonly aoiBlockCells: number;
}

export interface CellChange extends Cell {
  readonly blocked: boolean;
}

const MAX_CELLS = 4096 * 4096;
const CHANGE_BYTES = 5;

/** A u32 length, a JSON header of that length, then, deflated, the cells at a bit each and any sides at a byte each. */
export function encodeMapInfo(map: Omit<GameMap, "spawns"> & Pick<MapInfo, "aoiBlockCells">): Uint8Array {
  const { name, grid, portals, tiles, cellsPerTile, aoiBlockCells, steps, sides } = map;
  const { width, height, origin, cells } = grid;
  const gridBytes = Math.ceil(cells.length / 8);
  const bits = new Uint8Array(gridBytes + (sides ? cells.length : 0));
  if (sides) bits.set(sides.cells, gridBytes);
  for (let index = 0; index < cells.length; index++)
    if (cells[index]) bits[index >>> 3] |= 0x80 >>> (index & 7);
  const parts = map.parts?.length ? map.parts : undefined;
  const header = { name, width, height, origin, portals, tiles, cellsPerTile, aoiBlockCells, parts };
  return joinHeader({ ...header, steps, hasSides: sides && true }, deflateSync(bits));
}

export function joinHeader(fields: object, body: Uint8Array): Uint8Array {
  const header = strToU8(JSON.stringify(fields));
  const bytes = new Uint8Array(4 + header.length + body.length);
  viewOf(bytes).setUint32(0, header.length);
  bytes.set(header, 4);
  bytes.set(body, 4 + header.length);
  return bytes;
}

/** Throws if the header is damaged. */
export function splitHeader(bytes: Uint8Array): { header: ReturnType<typeof JSON.parse>; body: Uint8Array } {
  const headerEnd = 4 + viewOf(bytes).getUint32(0);
  return { header: JSON.parse(strFromU8(bytes.subarray(4, headerEnd))), body: bytes.subarray(headerEnd) };
}

export function decodeMapInfo(bytes: Uint8Array): Result<{ readonly map: MapInfo }> {
  if (bytes.length < 4) return failure("ShortPayload");
  try {
    const { header, body } = splitHeader(bytes);
    const { name, width, height, origin, portals, tiles, cellsPerTile, aoiBlockCells } = header;
    if (!(width * height <= MAX_CELLS)) return failure("BadLength");
    const bits = inflateSync(body);
    const grid = new Grid(width, height, undefined, origin);
    const { cells } = grid;
    const gridBytes = Math.ceil(cells.length / 8);
    if (bits.length !== gridBytes + (header.hasSides ? cells.length : 0)) return failure("BadLength");
    for (let index = 0; index < cells.length; index++)
      cells[index] = (bits[index >>> 3] >>> (7 - (index & 7))) & 1;
    return {
      ok: true,
      map: {
        name,
        grid,
        portals,
        tiles,
        aoiBlockCells,
        ...withParts(header.parts),
        ...(cellsPerTile && { cellsPerTile }),
        ...(header.steps && { steps: header.steps }),
        ...(header.hasSides && { sides: new Sides(width, height, bits.subarray(gridBytes), origin) }),
      },
    };
  } catch {
    return failure("BadLength");
  }
}

export function encodeCellChanges(changes: readonly CellChange[]): Uint8Array {
  const bytes = new Uint8Array(changes.length * CHANGE_BYTES);
  const view = viewOf(bytes);
  changes.forEach(({ x, y, blocked }, index) => {
    view.setInt16(index * CHANGE_BYTES, x);
    view.setInt16(index * CHANGE_BYTES + 2, y);
    view.setUint8(index * CHANGE_BYTES + 4, blocked ? 1 : 0);
  });
  return bytes;
}

export function decodeCellChanges(bytes: Uint8Array): Result<{ readonly changes: CellChange[] }> {
  if (bytes.length % CHANGE_BYTES !== 0) return failure("BadLength");
  const view = viewOf(bytes);
  const changes: CellChange[] = [];
  for (let at = 0; at < bytes.length; at += CHANGE_BYTES) {
    changes.push({ x: view.getInt16(at), y: view.getInt16(at + 2), blocked: bytes[at + 4] !== 0 });
  }
  return { ok: true, changes };
}
