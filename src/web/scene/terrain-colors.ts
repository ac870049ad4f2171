import type { Terrain, TerrainKind } from "../../../shared/map/terrain.js";
import type { Area } from "./camera.js";
import type { Pen } from "./canvas.js";
import { eachCell } from "./ground.js";
import { hashAt } from "./noise.js";
import { cssColor, type Rgb } from "./theme.js";

const COLORS_BY_NAME: readonly (readonly [RegExp, Rgb])[] = [
  [/lava|fire/i, [232, 96, 44]],
  [/swamp|bog|marsh|mud/i, [92, 98, 58]],
  [/shallow|ford/i, [126, 192, 222]],
  [/water|sea|river|lake|ocean|pond/i, [62, 134, 204]],
  [/\bice|snow/i, [220, 240, 250]],
  [/sand|desert|beach/i, [236, 212, 142]],
  [/road|path|street|bridge|trail/i, [204, 178, 132]],
  [/grass|bush|reed/i, [66, 132, 66]],
];

/** A guess from its name, or else from what it does to a walk. */
export function terrainColor({ name, speed }: TerrainKind): Rgb {
  const [, named] = COLORS_BY_NAME.find(([pattern]) => pattern.test(name)) ?? [];
  if (named) return named;
  if (speed === 0) return [98, 92, 140];
  return speed < 1 ? [150, 116, 104] : [214, 200, 176];
}

/** Colours the cells that have terrain, with a darker edge and a few ripples. */
export function paintTerrain(pen: Pen, terrain: Terrain, area: Area): void {
  const colors = terrain.kinds.map((kind) => cssColor(terrainColor(kind)));
  eachCell(area, (x, y) => {
    const number = terrain.numberAt(x, y);
    if (number === 0) return;
    const endsAt = (dx: number, dy: number): boolean => terrain.numberAt(x + dx, y + dy) !== number;
    pen.fillStyle = colors[number - 1];
    pen.fillRect(x, y, 1, 1);
    pen.fillStyle = "#0000001f";
    if (endsAt(0, -1)) pen.fillRect(x, y, 1, 0.125);
    if (endsAt(0, 1)) pen.fillRect(x, y + 0.9375, 1, 0.0625);
    if (endsAt(-1, 0)) pen.fillRect(x, y, 0.0625, 1);
    if (endsAt(1, 0)) pen.fillRect(x + 0.9375, y, 0.0625, 1);
    pen.fillStyle = "#ffffff33";
    if (hashAt(x, y, 9) < 0.35)
      pen.fillRect(x + 0.6 * hashAt(x, y, 10), y + 0.2 + 0.6 * hashAt(x, y, 11), 0.35, 0.06);
  });
}
