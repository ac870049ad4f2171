import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { unitsToPixels } from "../../../shared/map/tiles.js";
import { GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { LoadedMap } from "../../../src/maps/load.js";
import { readText } from "../../../src/maps/read-text.js";
import { parseDocument } from "../../../src/maps/tiled/document.js";
import type { TiledLayer } from "../../../src/maps/tiled/schema.js";
import { areaAround, cornersOf } from "../../../src/web/scene/camera.js";

async function run(program: string, args: readonly string[]): Promise<void> {
  const env = { ...process.env, QT_QPA_PLATFORM: "offscreen" };
  await promisify(execFile)(program, args, { env, timeout: 120_000 }).catch((error) => {
    throw error.code === "ENOENT" ? new Error(`${program} was not found: install Tiled`) : error;
  });
}

/** Has Tiled save a map as JSON beside it, with its tilesets and templates inside. */
export async function exportAsJson(file: string): Promise<string> {
  const exported = file.replace(/\.tmx$/, ".tmj");
  await run("tiled", ["--embed-tilesets", "--detach-templates", "--export-map", "json", file, exported]);
  return exported;
}

/** Has Tiled draw a map at 1:1 into a PNG file. Returns where that has the corner of tile (0, 0). */
export async function rasterize(map: LoadedMap, output: string, nowMs: number): Promise<Point> {
  const layers = leavesOf(parseDocument("map", map.file, readText(map.file)).layers, { x: 0, y: 0 });
  // It draws shapes and points as the editor marks them, which is no art.
  const marks = layers.filter(({ layer }) => layer.objects.some(({ gid, template }) => !gid && !template));
  const hidden = marks.flatMap(({ layer }) => ["--hide-layer", layer.name]);
  await run("tmxrasterizer", [
    "--no-smoothing",
    "--advance-animations",
    `${nowMs}`,
    ...hidden,
    map.file,
    output,
  ]);

  // Its picture is the box around the map, grown by the layers' offsets.
  const { origin, width, height } = map.grid;
  const corners = cornersOf({
    left: origin.x,
    top: origin.y,
    right: origin.x + width,
    bottom: origin.y + height,
  });
  const tiles = { ...map.tiles, originXPx: 0 };
  const box = areaAround(
    corners.map(({ x, y }) => unitsToPixels(tiles, { x: x * GRID_SIZE, y: y * GRID_SIZE })),
  );
  const offsets = areaAround([{ x: 0, y: 0 }, ...layers.map(({ offsetPx }) => offsetPx)]);
  const header = readFileSync(output);
  const size = `${header.readUInt32BE(16)}x${header.readUInt32BE(20)}`;
  const [left, top] = [box.left + offsets.left, box.top + offsets.top];
  const expected = `${box.right + offsets.right - left}x${box.bottom + offsets.bottom - top}`;
  if (size !== expected) throw new Error(`Tiled's picture is ${size}, and not ${expected}`);
  return { x: -left, y: -top };
}

function leavesOf(layers: readonly TiledLayer[], base: Point): { layer: TiledLayer; offsetPx: Point }[] {
  return layers.flatMap((layer) => {
    const offsetPx = { x: base.x + layer.offsetx, y: base.y + layer.offsety };
    return layer.type === "group" ? leavesOf(layer.layers ?? [], offsetPx) : [{ layer, offsetPx }];
  });
}
