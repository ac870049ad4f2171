import type { MovementProfile } from "../map/profile.js";
import type { Terrain } from "../map/terrain.js";
import type { Cell } from "../math/geometry.js";
import type { DashOrPush, Motion, PaceChange } from "../movement/motion.js";
import { failure, type Result } from "../movement/reasons.js";
import type { Waypoint } from "../movement/track.js";
import { viewOf } from "./messages.js";
import { decodeOwnMotion, encodeOwnMotion, type OwnMotion } from "./own-motion.js";

/** The room's account of a client's own entity, sent whenever the client cannot have predicted it. */
export interface OwnState extends OwnMotion {
  readonly radius: number;
  /** The actor's own factors, by the terrain's index in the map's `kinds`. */
  readonly factors: readonly (readonly [kind: number, factor: number])[];
  /** If the epoch has risen only because someone solid was in the way: the cell that it was about to enter. */
  readonly bumpedInto?: Cell;
}

export function profileOf({ radius, factors }: OwnState, terrain: Terrain | undefined): MovementProfile {
  const named = factors.map(([kind, factor]) => [terrain?.kinds[kind]?.name, factor]);
  return { radius, terrainSpeeds: Object.fromEntries(named) };
}

const DASH_OR_PUSH = ["dash", "push"] as const;
const NUMBER_BYTES = 8;

/** A u32 length, an OwnMotion of that length, and then f64 numbers. Each list starts with its count. */
export function encodeOwnState(own: OwnState): Uint8Array {
  const { track, maxPace = 1, paces = [], dashRule, lastDashTick, dashOrPush } = own.motion;
  const list = (items: readonly (readonly number[])[]): number[] => [items.length, ...items.flat()];
  const marked = track.flatMap(({ effort = 1, split }, index) =>
    effort !== 1 || split ? [[index, effort, Number(!!split)]] : [],
  );
  const numbers = [
    own.radius,
    maxPace,
    ...list(own.factors),
    ...list(paces.map(({ tick, pace }) => [tick, pace])),
    ...list(dashRule ? [[dashRule.distance, dashRule.durationTicks, dashRule.cooldownTicks]] : []),
    ...list(lastDashTick === undefined ? [] : [[lastDashTick]]),
    ...list(
      dashOrPush
        ? [
            [
              DASH_OR_PUSH.indexOf(dashOrPush.kind),
              dashOrPush.startTick,
              dashOrPush.endTick,
              dashOrPush.velocity.x,
              dashOrPush.velocity.y,
            ],
          ]
        : [],
    ),
    ...list(marked),
    ...list(own.bumpedInto ? [[own.bumpedInto.x, own.bumpedInto.y]] : []),
  ];
  const motion = encodeOwnMotion(own);
  const bytes = new Uint8Array(4 + motion.length + numbers.length * NUMBER_BYTES);
  const view = viewOf(bytes);
  view.setUint32(0, motion.length);
  bytes.set(motion, 4);
  for (const [index, number] of numbers.entries())
    view.setFloat64(4 + motion.length + index * NUMBER_BYTES, number);
  return bytes;
}

export function decodeOwnState(bytes: Uint8Array): Result<{ readonly own: OwnState }> {
  if (bytes.length < 4) return failure("ShortPayload");
  const view = viewOf(bytes);
  let at = 4 + view.getUint32(0);
  const base = decodeOwnMotion(bytes.subarray(4, at));
  if (!base.ok) return base;

  let short = false;
  const number = (): number => {
    at += NUMBER_BYTES;
    short ||= at > bytes.length;
    return short ? 0 : view.getFloat64(at - NUMBER_BYTES);
  };
  const list = <Item>(read: () => Item): Item[] => {
    const items: Item[] = [];
    for (let left = number(); left > 0 && !short; left--) items.push(read());
    return items;
  };
  const [radius, maxPace] = [number(), number()];
  const factors = list(() => [number(), number()] as const);
  const paces = list((): PaceChange => ({ tick: number(), pace: number() }));
  const [dashRule] = list(() => ({ distance: number(), durationTicks: number(), cooldownTicks: number() }));
  const [lastDashTick] = list(number);
  const [dashOrPush] = list(
    (): DashOrPush => ({
      kind: DASH_OR_PUSH[number()],
      startTick: number(),
      endTick: number(),
      velocity: { x: number(), y: number() },
    }),
  );
  const marks = new Map(list(() => [number(), { effort: number(), split: number() !== 0 }] as const));
  const [bumpedInto] = list((): Cell => ({ x: number(), y: number() }));
  if (short) return failure("BadLength");

  const track = base.own.motion.track.map(
    (waypoint, index): Waypoint => ({ ...waypoint, ...marks.get(index) }),
  );
  const motion: Motion = {
    ...base.own.motion,
    track,
    maxPace,
    paces: paces.length > 0 ? paces : undefined,
    dashRule,
    lastDashTick,
    dashOrPush,
  };
  return { ok: true, own: { ...base.own, motion, radius, factors, bumpedInto } };
}
