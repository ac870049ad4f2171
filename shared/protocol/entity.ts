import { normalize, type Point } from "../math/geometry.js";
import type { Turn } from "../movement/facing.js";

/** An NPC's key in the state starts with this. The colon keeps it apart from every sessionId. */
export const NPC_KEY_PREFIX = "npc:";

/** The heading of someone who has yet to move: down the screen. */
export const FIRST_HEADING: Point = Object.freeze({ x: 0, y: 1 });

/** Legs travel as float32, so two that meet may be this far apart, and one this short shows no heading. */
export const LEG_ROUNDING_UNITS = 1 / 16;

const HEADING_STEPS = 127;

/** Two signed bytes, x in the high one. The eight directions of the keys come out exact. */
export function packHeading({ x, y }: Point): number {
  return ((Math.round(x * HEADING_STEPS) & 0xff) << 8) | (Math.round(y * HEADING_STEPS) & 0xff);
}

export function unpackHeading(packed: number): Point {
  return normalize({ x: (packed << 16) >> 24, y: (packed << 24) >> 24 });
}

const HELD_TURN = 0x10000;

/** 0 for none, else the packed direction, and a bit for whether it holds while the entity moves. */
export function packTurn(turn: Turn | undefined, isPushed: boolean): number {
  return turn ? packHeading(turn.direction) | (turn.hold || isPushed ? HELD_TURN : 0) : 0;
}

export function unpackTurn(packed = 0): Turn | undefined {
  return packed ? { direction: unpackHeading(packed), hold: (packed & HELD_TURN) !== 0 } : undefined;
}
