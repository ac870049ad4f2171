import type { Portal, Spawn } from "../../../shared/map/game-map.js";
import type { Grid } from "../../../shared/map/grid.js";
import type { MapObject } from "../../../shared/map/map-object.js";
import { cellInWorld } from "../../../shared/map/parts.js";
import type { Sides } from "../../../shared/map/sides.js";
import { type Cell, GRID_SIZE } from "../../../shared/math/geometry.js";
import { Reach } from "../areas.js";
import { SPAWN_KINDS } from "../draft.js";
import type { SettledSpawns } from "../spawns.js";
import { quote } from "../wording.js";
import type { ReadPart } from "./part.js";

/**
 * New players begin on the surest kind of spawn that any part has, or else on the first part. Each part keeps
 * its own starts, invented or not, for those who are sent to it.
 */
export function joinSpawns(parts: readonly ReadPart[], onFoot: Grid, sides?: Sides): SettledSpawns {
  const all = parts.flatMap((part) =>
    part.settled.spawns
      .map((own, index) => ({ part, own, cell: cellInWorld(part, own), rule: part.settled.rules[index] }))
      // A neighbour's wall has the better claim to a cell on which nothing is drawn.
      .filter(({ cell }) => !onFoot.blocked(cell.x, cell.y)),
  );
  const kind = SPAWN_KINDS.find((each) => all.some(({ part }) => part.settled.kind === each));
  const drawn = all.filter(({ part }) => part.settled.kind);
  if (drawn.length > 0 && drawn.length < all.length) {
    // Alone, a part's largest area may be the space round its walls.
    const reach = new Reach(onFoot, sides);
    for (const { cell } of drawn) reach.spreadFrom(cell);
    for (const spawn of all)
      if (!reach.has(spawn.cell)) spawn.cell = reachedCellOf(spawn.part, reach) ?? spawn.cell;
  }
  const spawns = all.map(({ part, own, cell }): Spawn => {
    const isEntry = kind ? part.settled.kind === kind : part === all[0].part;
    const use = !own.arrivalOnly && !isEntry && { arrivalOnly: true, startsPart: true };
    return { ...own, ...cell, part: part.name, ...use };
  });
  const rules = all.map(
    ({ part, rule = "invented, because it has none" }) => `on ${quote(part.name)}, ${rule}`,
  );
  return { spawns, kind, rules: kind ? rules : [], warnings: [] };
}

/** The one nearest its middle. */
function reachedCellOf(part: ReadPart, reach: Reach): Cell | undefined {
  const { grid } = part.draft;
  let nearest: Cell | undefined;
  let least = Infinity;
  for (let row = 0; row < part.height; row++) {
    for (let column = 0; column < part.width; column++) {
      const away = Math.abs(2 * column + 1 - part.width) + Math.abs(2 * row + 1 - part.height);
      const cell = { x: part.x + column, y: part.y + row };
      if (away < least && !grid.cells[row * part.width + column] && reach.has(cell))
        [nearest, least] = [cell, away];
    }
  }
  return nearest;
}

/** Where they lead is still told by part. */
export function portalsOf(part: ReadPart): Portal[] {
  return part.draft.portals.map((portal) => ({ ...portal, ...cellInWorld(part, portal) }));
}

export function objectsOf({ name, draft, offset }: ReadPart): MapObject[] {
  return (draft.objects ?? []).map((object) =>
    moved(object, name, offset.x * GRID_SIZE, offset.y * GRID_SIZE),
  );
}

function moved(object: MapObject, part: string, right: number, down: number): MapObject {
  return {
    ...object,
    part,
    x: object.x + right,
    y: object.y + down,
    contains: ({ x, y }) => object.contains({ x: x - right, y: y - down }),
  };
}
