import type { Point } from "../math/geometry.js";

export interface FaceOptions {
  /** Keeps the direction while it walks too, until `face(undefined)`. */
  readonly hold?: boolean;
}

/** Where someone has turned to look, apart from their walking. */
export interface Turn {
  /** A unit vector. */
  readonly direction: Point;
  readonly hold: boolean;
}

export function facingOf(turn: Turn | undefined, heading: Point, isWalking: boolean): Point {
  return turn && (turn.hold || !isWalking) ? turn.direction : heading;
}

export function sameTurn(one: Turn | undefined, other: Turn | undefined): boolean {
  return (
    one?.hold === other?.hold &&
    one?.direction.x === other?.direction.x &&
    one?.direction.y === other?.direction.y
  );
}

/** Throws unless the arguments are those of a `face`. */
export function checkFace(direction: Point | undefined, { hold = false }: FaceOptions): void {
  if (direction !== undefined && !(Number.isFinite(direction?.x) && Number.isFinite(direction.y)))
    throw new RangeError(`face needs finite x and y, or undefined; got (${direction?.x}, ${direction?.y})`);
  if (typeof hold !== "boolean") throw new TypeError(`face's hold must be true or false; got ${hold}`);
}
