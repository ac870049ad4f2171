import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveProcess } from "../support/cli.js";
import { tempFolder } from "../support/temp.js";

const TILE_PX = 16;

function tiledMap(width, height, walls, objects) {
  const data = Array.from({ length: width * height }, (_, index) =>
    Number(walls(index % width, Math.floor(index / width))),
  );
  const inPixels = ({ x, y, ...rest }, index) => ({
    id: index + 1,
    x: x * TILE_PX,
    y: y * TILE_PX,
    width: TILE_PX,
    height: TILE_PX,
    ...rest,
  });
  return JSON.stringify({
    type: "map",
    orientation: "orthogonal",
    width,
    height,
    tilewidth: TILE_PX,
    tileheight: TILE_PX,
    tilesets: [{ firstgid: 1, name: "walls", tilecount: 1 }],
    layers: [
      { type: "tilelayer", name: "collision", width, height, data },
      { type: "objectgroup", name: "objects", objects: objects.map(inPixels) },
    ],
  });
}

/**
 * Serves three maps with the built command. `yard` is 12 by 9, with its spawn at (4, 4), a wall at (6, 3)
 * to (6, 5), and at (1, 1) a portal to the spawn of `cellar`, (2, 3). `plain` has no wall for 150 cells.
 */
export function serveWorld(args = []) {
  const folder = tempFolder();
  const spawn = (x, y) => ({ type: "spawn", x, y });
  const portal = {
    type: "portal",
    x: 1,
    y: 1,
    properties: [{ name: "map", type: "string", value: "cellar" }],
  };
  const maps = {
    yard: tiledMap(12, 9, (x, y) => x === 6 && y >= 3 && y <= 5, [spawn(4, 4), portal]),
    cellar: tiledMap(6, 6, (x) => x === 5, [spawn(2, 3)]),
    plain: tiledMap(301, 301, (x) => x === 0, [spawn(150, 150)]),
  };
  const files = Object.entries(maps).map(([name, text]) => {
    const file = join(folder, `${name}.tmj`);
    writeFileSync(file, text);
    return file;
  });
  return serveProcess([...files, ...args]);
}
