import type { GameMap } from "../../shared/map/game-map.js";
import { directionsOf, Grounds } from "../../shared/map/ground.js";
import { pointBlocked } from "../../shared/map/line.js";
import { positionByPart, positionOn } from "../../shared/map/parts.js";
import { restingPlace } from "../../shared/map/place.js";
import type { Steps } from "../../shared/map/steps.js";
import { cellCenter, cellOf, type Point, samePlace } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import type { MapChange, Simulation } from "../../shared/simulation/simulation.js";
import { nearestPlaceAfterChange, placeOn } from "./placement.js";

/** One stray fill in the editor can wall in everyone, and each of them needs a search. */
const MAX_SEARCH_CELLS = 32;

/**
 * Works out a simulation's move to another map, and changes nothing. Throws if someone would have nowhere to stand.
 * A part of a world that has moved takes its actors and doors along.
 */
export function planMapChange(
  simulation: Simulation,
  previous: GameMap,
  map: GameMap,
  random: Random,
  worldSteps?: Steps,
): MapChange {
  const moved = (point: Point): Point => {
    const byPart = positionByPart(previous, point);
    const [before, after] = [previous, map].map((each) => positionOn(each, { ...byPart, x: 0, y: 0 }));
    return before && after && !samePlace(before, after)
      ? { x: after.x + byPart.x, y: after.y + byPart.y }
      : point;
  };
  const grid = map.grid.share();
  const doors = simulation.doors.carryTo(grid, ({ x, y }) => cellOf(moved(cellCenter(x, y))));
  const grounds = new Grounds(grid, map.terrain, directionsOf(map, worldSteps));
  const hasNewSteps = grounds.steps !== undefined && grounds.steps !== simulation.grounds.steps;
  const moves = new Map<number, Point>();
  for (const body of simulation.bodies) {
    if (!body) continue;
    const ground = grounds.for(body.profile);
    const { pos } = body.mover;
    const shifted = moved(pos);
    const isAstray =
      hasNewSteps && (body.ahead(simulation.tick).length > 0 || !samePlace(pos, restingPlace(ground, pos)));
    const at = shifted !== pos || isAstray ? restingPlace(ground, shifted) : pos;
    if (!pointBlocked(ground, at)) {
      if (at !== pos) moves.set(body.id, at);
      continue;
    }
    const near = shifted === pos ? nearestPlaceAfterChange(body, ground, MAX_SEARCH_CELLS) : undefined;
    moves.set(body.id, near ?? placeOn(ground, map, { map: positionByPart(previous, pos).map }, random));
  }
  return { grounds, doors, moves };
}
