import type { GameMap } from "../../shared/map/game-map.js";
import { Grounds } from "../../shared/map/ground.js";
import { pointBlocked } from "../../shared/map/line.js";
import type { Point } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import type { MapChange, Simulation } from "../../shared/simulation/simulation.js";
import { nearestPlaceAfterChange, placeOn } from "./placement.js";

/** One stray fill in the editor can wall in everyone, and each of them needs a search. */
const MAX_SEARCH_CELLS = 32;

/** Works out a simulation's move to another map, and changes nothing. Throws if someone would have nowhere to stand. */
export function planMapChange(simulation: Simulation, map: GameMap, random: Random): MapChange {
  const grid = map.grid.share();
  const doors = simulation.doors.carryTo(grid);
  const grounds = new Grounds(grid, map.terrain);
  const moves = new Map<number, Point>();
  for (const body of simulation.bodies) {
    if (!body) continue;
    const ground = grounds.for(body.profile);
    if (pointBlocked(ground, body.mover.pos))
      moves.set(
        body.id,
        nearestPlaceAfterChange(body, ground, MAX_SEARCH_CELLS) ?? placeOn(ground, map, {}, random),
      );
  }
  return { grounds, doors, moves };
}
