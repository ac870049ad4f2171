import type { GeneratedMap } from "truestep";
import { type Cell, cellCenter, Grid } from "truestep/shared";

const SIDE_CELLS = 36;
/** Each room lies somewhere in its own square of a 3 by 3 board. They are linked in this order. */
const SQUARES = [0, 1, 2, 5, 4, 3, 6, 7, 8];

/** A chain of rooms, with the way out in the first, a skeleton in each after it, and the king in the last. */
export function generateDungeon(): GeneratedMap {
  const grid = Grid.fromRows(Array(SIDE_CELLS).fill("#".repeat(SIDE_CELLS)));
  const between = (low: number, high: number) => low + Math.floor(Math.random() * (high - low + 1));
  const dig = (a: Cell, b: Cell, margin: number) => {
    for (let y = Math.min(a.y, b.y) - margin; y <= Math.max(a.y, b.y) + margin; y++)
      for (let x = Math.min(a.x, b.x) - margin; x <= Math.max(a.x, b.x) + margin; x++)
        grid.setBlocked(x, y, false);
  };
  const rooms = SQUARES.map((square) => ({
    x: (square % 3) * 12 + between(5, 6),
    y: Math.floor(square / 3) * 12 + between(5, 6),
  }));
  for (const [index, room] of rooms.entries()) {
    dig(room, { x: room.x + between(-1, 1), y: room.y }, between(2, 3));
    const next = rooms[index + 1] ?? room;
    dig(room, { x: next.x, y: room.y }, 0);
    dig({ x: next.x, y: room.y }, next, 0);
  }
  const [entrance, ...lairs] = rooms;
  return {
    grid,
    spawns: [0, 2].flatMap((dy) =>
      [-1, 0, 1].map((dx) => ({ name: "", x: entrance.x + dx, y: entrance.y + dy })),
    ),
    portals: [{ x: entrance.x, y: entrance.y - 2, width: 1, height: 1, map: "town" }],
    tiles: { orientation: "orthogonal", tileWidthPx: 16, tileHeightPx: 16, originXPx: 0 },
    objects: lairs.map((lair) => ({
      class: "monster",
      name: lair === lairs.at(-1) ? "King" : "Skeleton",
      ...cellCenter(lair.x, lair.y),
    })),
  };
}
