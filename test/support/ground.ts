import { Grid } from "../../shared/map/grid.js";
import { Ground } from "../../shared/map/ground.js";
import { pointBlocked } from "../../shared/map/line.js";
import { Terrain } from "../../shared/map/terrain.js";
import { pick } from "../../shared/math/random.js";
import { randomGrid } from "./maps.js";

export const LEGEND = {
  "~": { name: "swamp", speed: 0.4 },
  "=": { name: "road", speed: 1.5 },
  w: { name: "water", speed: 0 },
};

/** From rows of `#`, `.` and the characters of `LEGEND`. */
export function groundOf(rows, radius = 0, terrainSpeeds = {}) {
  return new Ground(Grid.fromRows(rows), Terrain.fromRows(rows, LEGEND), { radius, terrainSpeeds });
}

/** Patches of `LEGEND`'s kinds, from single cells to a third of the map's side. */
export function randomTerrain(random, { width, height, origin }) {
  const cells = new Uint8Array(width * height);
  const below = (limit) => Math.floor(random() * limit);
  const side = pick([1, 3, Math.max(width, height) / 3], random);
  for (let patches = (width * height) / side ** 2; patches > 0; patches--) {
    const [left, top, across, down] = [below(width), below(height), 1 + below(side), 1 + below(side)];
    const number = pick([0, 1, 1, 1, 1, 2, 2, 2, 2, 3], random);
    for (let y = top; y < Math.min(top + down, height); y++) {
      cells.fill(number, y * width + left, y * width + Math.min(left + across, width));
    }
  }
  return new Terrain(width, height, Object.values(LEGEND), cells, origin);
}

/** With few enough walls that a body of this radius has room. */
export function randomGround(random, radius, { withTerrain = random() < 0.6, maxSide = 40 } = {}) {
  const side = () => 8 + Math.floor(random() * (maxSide - 7));
  const origin = pick([undefined, { x: -13, y: -7 }, { x: 4000, y: -4000 }], random);
  const wallShare = pick([0.05, 0.2, 0.4], random) / (1 + Math.floor(radius / 4)) ** 2;
  const grid = randomGrid(random, side(), side(), wallShare, origin);
  const terrainSpeeds = pick([{}, { water: 1 }, { water: 2.5, road: 0.9 }, { swamp: 1, road: 1 }], random);
  return new Ground(grid, withTerrain ? randomTerrain(random, grid) : undefined, { radius, terrainSpeeds });
}

/** Anywhere on the map, and often on a half cell or where the body's side all but touches a cell's. */
export function randomPoint(random, { grid, radius }) {
  const along = (first, cells) => {
    const edge = (first + Math.floor(random() * cells)) * 8;
    return edge + pick([random() * 8, random() * 8, 0, 4, radius, radius + 1e-9, -radius - 1e-9], random);
  };
  return { x: along(grid.origin.x, grid.width), y: along(grid.origin.y, grid.height) };
}

export function randomStandingPoint(random, ground) {
  return Array.from({ length: 30 }, () => randomPoint(random, ground)).find(
    (at) => !pointBlocked(ground, at),
  );
}
