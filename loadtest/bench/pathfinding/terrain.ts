import type { Grid } from "../../../shared/map/grid.js";
import { Terrain } from "../../../shared/map/terrain.js";
import { seededRandom } from "../../../shared/math/random.js";

const SWAMP = 1;
const ROAD = 2;
const KINDS = [
  { name: "swamp", speed: 0.4 },
  { name: "road", speed: 1.5 },
];
const CELLS_PER_SWAMP = 400;
const MAX_SWAMP_RADIUS_CELLS = 10;
const ROAD_SPACING_CELLS = 40;
const ROAD_WIDTH_CELLS = 2;

/** The published maps have no terrain. This lays the same round swamps and grid of roads on one every time. */
export function scatterTerrain({ width, height }: Grid): Terrain {
  const random = seededRandom(1);
  const cells = new Uint8Array(width * height);
  for (let swamps = cells.length / CELLS_PER_SWAMP; swamps > 0; swamps--) {
    const [centerX, centerY] = [random() * width, random() * height];
    const radius = 2 + random() * (MAX_SWAMP_RADIUS_CELLS - 2);
    for (let y = Math.max(Math.ceil(centerY - radius), 0); y < Math.min(centerY + radius, height); y++) {
      const reach = Math.sqrt(radius ** 2 - (y - centerY) ** 2);
      cells.fill(
        SWAMP,
        y * width + Math.max(centerX - reach, 0),
        y * width + Math.min(centerX + reach, width),
      );
    }
  }
  const onRoad = (coordinate: number): boolean =>
    (coordinate + ROAD_SPACING_CELLS / 2) % ROAD_SPACING_CELLS < ROAD_WIDTH_CELLS;
  for (let index = 0; index < cells.length; index++) {
    if (onRoad(index % width) || onRoad(Math.floor(index / width))) cells[index] = ROAD;
  }
  return new Terrain(width, height, KINDS, cells);
}
