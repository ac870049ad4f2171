import type { MapObject, Properties } from "../../../shared/map/map-object.js";
import { GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { PlacedObject } from "./objects.js";
import { boundsOf, type Rounding, type Shape } from "./shapes.js";

/** An object as the game gets it. It keeps nothing of the parsed file but its properties. */
export class GameObject implements MapObject {
  readonly id: number;
  readonly name: string;
  readonly class: string;
  readonly layer: string;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  readonly properties: Properties;
  /** In cells. A round shape is kept as its formula, and not as its hundreds of corners. */
  readonly #area: Rounding | readonly Point[];

  constructor(object: PlacedObject, layer: string, shape: Shape) {
    const { left, top, right, bottom } = boundsOf(shape.points);
    this.id = object.id ?? 0;
    this.name = object.name;
    this.class = object.class;
    this.layer = layer;
    this.x = left * GRID_SIZE;
    this.y = top * GRID_SIZE;
    this.width = (right - left) * GRID_SIZE;
    this.height = (bottom - top) * GRID_SIZE;
    this.properties = object.properties.record;
    Object.assign(this, object.entity);
    this.#area = shape.kind === "area" ? (shape.rounding ?? shape.points) : [];
  }

  contains({ x, y }: Point): boolean {
    if (!(x >= this.x && y >= this.y && x < this.x + this.width && y < this.y + this.height)) return false;
    const area = this.#area;
    return "box" in area
      ? inRoundedBox(area, x / GRID_SIZE, y / GRID_SIZE)
      : inPolygon(area, x / GRID_SIZE, y / GRID_SIZE);
  }
}

/** Even-odd, with left and top edges inside, so that two areas which touch never share a point. */
function inPolygon(corners: readonly Point[], x: number, y: number): boolean {
  let inside = false;
  for (let index = 0, before = corners.length - 1; index < corners.length; before = index++) {
    const [a, b] = [corners[index], corners[before]];
    if (a.y > y !== b.y > y && x < a.x + ((b.x - a.x) * (y - a.y)) / (b.y - a.y)) inside = !inside;
  }
  return inside;
}

function inRoundedBox({ box: [first, second, , fourth], radii }: Rounding, x: number, y: number): boolean {
  const across = { x: second.x - first.x, y: second.y - first.y };
  const down = { x: fourth.x - first.x, y: fourth.y - first.y };
  const area = across.x * down.y - across.y * down.x;
  // How far along each side of the box the point is, from 0 to 1.
  const u = ((x - first.x) * down.y - (y - first.y) * down.x) / area;
  const v = ((y - first.y) * across.x - (x - first.x) * across.y) / area;
  const intoCorner = (along: number, radius: number): number =>
    Math.max(Math.abs(along - 0.5) - (0.5 - radius), 0) / radius;
  return Math.hypot(intoCorner(u, radii.x), intoCorner(v, radii.y)) <= 1;
}
