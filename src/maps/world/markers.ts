import type { Portal, Spawn } from "../../../shared/map/game-map.js";
import type { Grid } from "../../../shared/map/grid.js";
import type { MapObject } from "../../../shared/map/map-object.js";
import { cellInWorld } from "../../../shared/map/parts.js";
import { GRID_SIZE } from "../../../shared/math/geometry.js";
import { SPAWN_KINDS } from "../draft.js";
import type { SettledSpawns } from "../spawns.js";
import { quote } from "../wording.js";
import type { ReadPart } from "./part.js";

/**
 * New players begin on the surest kind of spawn that any part has, or else on the first part. Each part keeps
 * its own starts, invented or not, for those who are sent to it.
 */
export function joinSpawns(parts: readonly ReadPart[], onFoot: Grid): SettledSpawns {
  const all = parts.flatMap((part) =>
    part.settled.spawns
      .map((own, index) => ({ part, own, cell: cellInWorld(part, own), rule: part.settled.rules[index] }))
      // A neighbour's wall has the better claim to a cell on which nothing is drawn.
      .filter(({ cell }) => !onFoot.blocked(cell.x, cell.y)),
  );
  const kind = SPAWN_KINDS.find((each) => all.some(({ part }) => part.settled.kind === each));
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
