import type * as Phaser from "phaser";
import type { MapInfo, Point } from "truestep/client";

const TILE_PX = 16;
/** Figures have their y as depth. */
const ABOVE_FIGURES = 1e6;
/** Indexes in tiles.png. */
const TILES = { floor: 72, cracked: 73, wall: 74, stairs: 78, torch: 79, dark: 94 };

/** Phaser draws the town from the same Tiled file that the server reads. */
export function drawTown(scene: Phaser.Scene): Phaser.Tilemaps.Tilemap {
  const tilemap = scene.make.tilemap({ key: "town" });
  tilemap.addTilesetImage("tiles");
  for (const { name } of tilemap.layers)
    tilemap.createLayer(name, "tiles").setDepth(["treetops", "roofs"].includes(name) ? ABOVE_FIGURES : 0);
  return tilemap;
}

/** A roof is all of the tiles that touch each other. */
export function fadeRoofOver(tilemap: Phaser.Tilemaps.Tilemap, hero: Point): void {
  const roofs = tilemap.getLayer("roofs")?.tilemapLayer;
  if (!roofs) return;
  const roof = new Set(roofs.getTilesWithinWorldXY(hero.x, hero.y, 1, 1, { isNotEmpty: true }));
  for (const { x, y } of roof)
    for (const tile of roofs.getTilesWithin(x - 1, y - 1, 3, 3, { isNotEmpty: true })) roof.add(tile);
  roofs.forEachTile((tile) => tile.setAlpha(roof.has(tile) ? 0.1 : 1));
}

/** A generated map has no file, so its tiles are chosen from the walls that the server sent. */
export function drawDungeon(scene: Phaser.Scene, { grid, portals }: MapInfo): Phaser.Tilemaps.Tilemap {
  const tileAt = (x: number, y: number) => {
    if (portals.some((portal) => portal.x === x && portal.y === y)) return TILES.stairs;
    if (!grid.blocked(x, y)) return (x * x + y * 3) % 7 === 0 ? TILES.cracked : TILES.floor;
    if (grid.blocked(x, y + 1)) return TILES.dark;
    return x % 4 === 0 ? TILES.torch : TILES.wall;
  };
  const data = Array.from({ length: grid.height }, (_, y) =>
    Array.from({ length: grid.width }, (_, x) => tileAt(x, y)),
  );
  const tilemap = scene.make.tilemap({ data, tileWidth: TILE_PX, tileHeight: TILE_PX });
  tilemap.addTilesetImage("tiles");
  tilemap.createLayer(0, "tiles");
  return tilemap;
}
