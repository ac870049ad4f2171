import { bitAt, highestBit, lowestBit } from "./packed-grid.js";

/** Directions 0 to 3 are east, south, west and north; 4 + d lies between d and the next one clockwise. */
export const STEP_X = Int32Array.of(1, 0, -1, 0, 1, -1, -1, 1);
export const STEP_Y = Int32Array.of(0, 1, 0, -1, 1, 1, -1, -1);
export const FIRST_DIAGONAL = 4;
/** A node's exits are a bit for each direction, then a bit for each straight one known to be a corridor. */
export const FIRST_CORRIDOR_EXIT = 8;

const AHEAD_FREE = 1;
const LOWER_SIDE_OPENS = 2;
const HIGHER_SIDE_OPENS = 4;

/** The exits of a jump point, indexed by `direction * 8` plus the three flags above. */
const EXITS = Int32Array.from({ length: 32 }, (_, index: number): number => {
  const direction = index >> 3;
  const lowerSide = direction & 1 ? 2 : 3;
  const ahead = index & AHEAD_FREE;
  const turn = (side: number): number => {
    const diagonal = FIRST_DIAGONAL + (side === ((direction + 1) & 3) ? direction : side);
    return (1 << side) | (ahead << diagonal);
  };
  return (
    (ahead << direction) |
    (index & LOWER_SIDE_OPENS ? turn(lowerSide) : 0) |
    (index & HIGHER_SIDE_OPENS ? turn(lowerSide ^ 2) : 0)
  );
});

/** The first bit above `start` that is blocked, or where a wall in a neighbouring line has just ended. */
export function scanUp(words: Int32Array, start: number, lineWords: number): number {
  let wanted = -2 << start;
  let lowerCarry = 0;
  let higherCarry = 0;
  for (let index = start >> 5; ; index++) {
    const lower = words[index - lineWords];
    const higher = words[index + lineWords];
    const opens = (lower & ~((lower << 1) | lowerCarry)) | (higher & ~((higher << 1) | higherCarry));
    const stops = (~words[index] | opens) & wanted;
    if (stops !== 0) return (index << 5) + lowestBit(stops);
    wanted = -1;
    lowerCarry = lower >>> 31;
    higherCarry = higher >>> 31;
  }
}

/** The mirror image of `scanUp`. */
export function scanDown(words: Int32Array, start: number, lineWords: number): number {
  let wanted = ~(-1 << start);
  let lowerCarry = 0;
  let higherCarry = 0;
  for (let index = start >> 5; ; index--) {
    const lower = words[index - lineWords];
    const higher = words[index + lineWords];
    const opens = (lower & ~((lower >>> 1) | lowerCarry)) | (higher & ~((higher >>> 1) | higherCarry));
    const stops = (~words[index] | opens) & wanted;
    if (stops !== 0) return (index << 5) + highestBit(stops);
    wanted = -1;
    lowerCarry = lower << 31;
    higherCarry = higher << 31;
  }
}

/** The directions worth trying from the free cell where a scan in `direction` stopped, a bit for each. */
export function jumpPointExits(words: Int32Array, bit: number, lineWords: number, direction: number): number {
  const sign = 1 - (direction & 2);
  const lower = bit - (lineWords << 5);
  const higher = bit + (lineWords << 5);
  return EXITS[
    (direction << 3) |
      (bitAt(words, bit + sign) * AHEAD_FREE) |
      ((bitAt(words, lower) & ~bitAt(words, lower - sign)) * LOWER_SIDE_OPENS) |
      ((bitAt(words, higher) & ~bitAt(words, higher - sign)) * HIGHER_SIDE_OPENS)
  ];
}

/** The straight steps, other than back, that are open from a cell entered in `direction`, a bit for each. */
export function waysOn(words: Int32Array, rowBit: number, wordsPerRow: number, direction: number): number {
  const east = (words[(rowBit + 1) >> 5] >>> (rowBit + 1)) & 1;
  const south = (words[(rowBit >> 5) + wordsPerRow] >>> rowBit) & 1;
  const west = (words[(rowBit - 1) >> 5] >>> (rowBit - 1)) & 1;
  const north = (words[(rowBit >> 5) - wordsPerRow] >>> rowBit) & 1;
  return (east | (south << 1) | (west << 2) | (north << 3)) & ~(1 << (direction ^ 2));
}

/** The exits of the cell that ends a corridor, given its `waysOn`. */
export function junctionExits(words: Int32Array, rowBit: number, wordsPerRow: number, ways: number): number {
  const right = rowBit + 1;
  const left = rowBit - 1;
  const corners =
    ((words[(right >> 5) + wordsPerRow] >>> right) & 1) |
    (((words[(left >> 5) + wordsPerRow] >>> left) & 1) << 1) |
    (((words[(left >> 5) - wordsPerRow] >>> left) & 1) << 2) |
    (((words[(right >> 5) - wordsPerRow] >>> right) & 1) << 3);
  const diagonals = ways & ((ways >> 1) | (ways << 3)) & corners;
  const corridors = ways & ~(corners | (corners << 1) | (corners >> 3));
  return (ways ^ corridors) | (diagonals << FIRST_DIAGONAL) | (corridors << FIRST_CORRIDOR_EXIT);
}
