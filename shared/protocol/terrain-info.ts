import { deflateSync, inflateSync } from "fflate";
import type { Grid } from "../map/grid.js";
import { Terrain } from "../map/terrain.js";
import { failure, type Result } from "../movement/reasons.js";
import { joinHeader, splitHeader } from "./map-info.js";

/** A u32 length, the kinds as JSON of that length, then a byte for each cell, deflated. */
export function encodeTerrainInfo({ kinds, cells }: Terrain): Uint8Array {
  return joinHeader({ kinds }, deflateSync(cells));
}

export function decodeTerrainInfo(
  bytes: Uint8Array,
  { width, height, origin }: Grid,
): Result<{ readonly terrain: Terrain }> {
  try {
    const { header, body } = splitHeader(bytes);
    return { ok: true, terrain: new Terrain(width, height, header.kinds, inflateSync(body), origin) };
  } catch {
    return failure("BadLength");
  }
}
