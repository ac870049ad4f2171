import { wordsOf } from "../wording.js";
import { GameObject } from "./game-objects.js";
import type { RuledLayer } from "./layer-rules.js";
import type { PlacedObject } from "./objects.js";
import type { Reading } from "./reading.js";
import { boundsOf, middleOf, type Shape, shapeOf } from "./shapes.js";
import { TERRAIN_UNDER_WALL } from "./terrain.js";
import type { WallRule } from "./walls.js";

const HITBOX_WORDS = /\b(collect[ai]ble|pick ?up|coin|monster|mob|enemy|enemie|npc|trigger|sensor)s?\b/;

export function readObjectLayer(reading: Reading, layer: RuledLayer, rule?: WallRule): void {
  const { projection, walls, unreadWalls, portals, starts, flags, warn } = reading;
  const layerSample = rule ? undefined : unreadWalls.ofLayer(layer);
  for (const object of reading.objects.objectsOn(layer)) {
    const shape = shapeOf(object, projection, layer.offsetPx);
    // A label blocks nothing, but the game gets its box.
    const outline = object.text ? shapeOf({ ...object, text: undefined }, projection, layer.offsetPx) : shape;
    const forGame = new GameObject(object, layer.source.name, outline);
    reading.gameObjects.push(forGame);
    const middle = middleOf(shape);
    const isMarker =
      portals.readObject(object, forGame, shape) || starts.readObject(object, forGame, layer, middle);
    if (!isMarker) portals.warnIfExit(object, layer, shape);

    const hasOwnFlag = flags.areIn(object.properties);
    const flag = hasOwnFlag ? flags.trueIn(object.properties, object.place.at) : object.tile?.flag;
    const tileShapes = reading.tileShapes.onObject(object, layer.offsetPx);
    if (reading.floors.isUpper(layer)) {
      if (flag || tileShapes.length > 0) reading.floors.skipsWallOn(layer);
      continue;
    }
    const hasTerrain = paintTerrain(reading, object, shape, object.tile && flag);
    if (rule) {
      for (const wall of tileShapes.length > 0 ? tileShapes : [shape]) block(reading, object, wall, rule);
      if (hasTerrain) warn(object.place.at, TERRAIN_UNDER_WALL);
    } else if (tileShapes.length > 0) {
      const isOpened = hasOwnFlag ? !flag : layer.isOpen || (!flag && isHitbox(object, layer));
      if (isMarker || isOpened) continue;
      for (const wall of tileShapes) block(reading, object, wall, walls.byTileShape);
    } else if (flag) {
      const isWall = !(hasTerrain && object.tile) && !isMarker && (hasOwnFlag || !layer.isOpen);
      if (isWall) block(reading, object, shape, walls.byObjectFlag);
    } else if (!isMarker && !hasTerrain && shape.kind !== "point") {
      (layerSample ?? unreadWalls.ofObject(object, layer))?.add(middle.x, middle.y);
    }
  }
}

/** The shape of something that moves or is picked up is for the game's hit tests, and is no wall. */
function isHitbox(object: PlacedObject, layer: RuledLayer): boolean {
  return HITBOX_WORDS.test(wordsOf(`${object.class} ${layer.source.name}`));
}

/** Returns whether the object names a terrain. */
function paintTerrain(
  { rasterizer, terrain, warn }: Reading,
  object: PlacedObject,
  shape: Shape,
  flag?: string,
): boolean {
  const number = terrain.numberOf(object.properties, object.place, flag);
  if (!number) return false;
  if (shape.kind === "point") warn(object.place.at, "it has no area, so no cell gets its terrain");
  rasterizer.paint(object.place, shape, (y, firstX, lastX) => terrain.paint(y, firstX, lastX, number));
  return true;
}

function block({ rasterizer, walls }: Reading, object: PlacedObject, shape: Shape, rule: WallRule): void {
  walls.noteShape(shape);
  rasterizer.paint(
    object.place,
    isSliver(shape) ? { ...shape, keepsThinParts: true } : shape,
    walls.painter(rule),
  );
}

/** Slanted, and under a cell thick on average, so that the centres in it would make a wall with gaps. */
function isSliver({ points }: Shape): boolean {
  const { left, top, right, bottom } = boundsOf(points);
  const edges = points.map((from, index) => [from, points[(index + 1) % points.length]]);
  const area = Math.abs(edges.reduce((sum, [a, b]) => sum + a.x * b.y - b.x * a.y, 0)) / 2;
  return area < Math.max(right - left, bottom - top) && edges.some(([a, b]) => a.x !== b.x && a.y !== b.y);
}
