/** Two random 32-bit numbers that only the room and one shooter know. */
export type ShotKey = readonly [number, number];

const RADIUS_STEPS = 1024;
const HIDDEN_BIT = 0x8000;
const TEAM_MARKS = 0x7fff;

/** The shooter knows a shot's id before the room has answered. To others it tells neither whose it is nor how old. */
export function shotIdOf([first, second]: ShotKey, serial: number): number {
  const low = mix(mix(serial ^ first) + second);
  return (mix(mix(low ^ second) + first) >>> 11) * 2 ** 32 + low;
}

/** Stands for a team's name in one room. 0 is no team. */
export function teamMarkOf(team: string | undefined, salt: number): number {
  if (team === undefined) return 0;
  let hash = salt;
  for (let index = 0; index < team.length; index++) hash = mix(hash + team.charCodeAt(index));
  return 1 + (hash % TEAM_MARKS);
}

/** What a client needs in order to predict whether a shot stops at a body. */
export interface HitBox {
  readonly radius: number;
  readonly teamMark: number;
  /** No shot hits it, though its own client and its watchers have it. */
  readonly hidden: boolean;
}

export function packHitBox(radius: number, teamMark: number, hidden = false): number {
  return (teamMark << 16) | (hidden ? HIDDEN_BIT : 0) | Math.round(radius * RADIUS_STEPS);
}

export function unpackHitBox(packed: number): HitBox {
  const radius = (packed & (HIDDEN_BIT - 1)) / RADIUS_STEPS;
  return { radius, teamMark: packed >>> 16, hidden: (packed & HIDDEN_BIT) !== 0 };
}

/** MurmurHash3's finalizer. */
function mix(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed ^ (mixed >>> 16)) >>> 0;
}
