import { MAX_RADIUS, type MovementProfile } from "../../shared/map/profile.js";
import type { Steps } from "../../shared/map/steps.js";
import type { TerrainKind } from "../../shared/map/terrain.js";
import { type Cell, length, type Point } from "../../shared/math/geometry.js";
import type { Leg } from "../../shared/movement/leg.js";
import type { DashOrPush, DashRule, Motion, PaceChange } from "../../shared/movement/motion.js";
import type { Waypoint } from "../../shared/movement/track.js";
import type { Command } from "../../shared/simulation/commands.js";
import { REQUEST_TYPES } from "../../shared/simulation/requests.js";
import type { BodySnapshot, Snapshot } from "../../shared/simulation/snapshot.js";
import { FORMAT_VERSION } from "./blocks.js";
import * as field from "./codec.js";

// The order of variants, fields and choices in this file is the format. See docs/reference/recording-format.md.

export interface StartRecord {
  readonly op: "start";
  readonly map: string;
  readonly channel: number;
  readonly roomId: string;
  /** The wall-clock time of the snapshot's tick. */
  readonly unixMs: number;
  readonly width: number;
  readonly height: number;
  readonly origin: Cell;
  /** Cells that are by now the opposite of what the map's block says. */
  readonly flipped: readonly Cell[];
  /** If the map has terrain, whose cells then follow the map's own in its block. */
  readonly terrainKinds?: readonly TerrainKind[];
  readonly steps?: Steps;
  /** Whether the map has sides, whose cells then come last in its block. */
  readonly hasSides?: boolean;
  readonly snapshot: Snapshot;
  readonly checksum: number;
}

/** The room closed, or goes on in another file, or went unrecorded for a while because the disk was slow. */
export type EndReason = "closed" | "continued" | "overloaded";

export type RecordingRecord =
  | StartRecord
  /** `count` ticks, after each of which the positions had this checksum. */
  | { readonly op: "ticks"; readonly count: number; readonly checksum: number }
  /** The wall-clock time of the next tick. */
  | { readonly op: "clock"; readonly unixMs: number }
  | { readonly op: "end"; readonly reason: EndReason; readonly checksum: number }
  /** Follows the start in an instance's files. */
  | { readonly op: "instance"; readonly instance: string }
  | Command;

// Bounds far beyond any room's. They keep a forged file from exhausting memory or looping for ever.
const MAX_ID = 2 ** 20;
const MAX_COORDINATE = 2 ** 20;
const MAX_UNIX_MS = 2 ** 48;

const id = field.checked(field.u32, (value) => value < MAX_ID, "an entity's id");
const coordinate = field.checked(field.f64, (value) => Math.abs(value) <= MAX_COORDINATE, "a position");
const cellCoordinate = field.checked(field.i32, (value) => Math.abs(value) <= MAX_COORDINATE, "a cell");
const speed = field.checked(field.f64, (value) => value >= 0, "a speed");
const unixMs = field.checked(field.f64, (value) => Math.abs(value) <= MAX_UNIX_MS, "a time");
const point = field.struct<Point>({ x: coordinate, y: coordinate });
const cell = field.struct<Cell>({ x: cellCoordinate, y: cellCoordinate });
const identity = { id, key: field.text, name: field.text, playerId: field.optional(field.text, undefined) };

const pace = field.checked(field.f64, (value) => value > 0, "a pace");
const ticks = field.checked(field.u32, (value) => value > 0, "a duration");
const paceChange = field.struct<PaceChange>({ tick: field.f64, pace });
const dashRule = field.struct<DashRule>({
  distance: coordinate,
  durationTicks: ticks,
  cooldownTicks: field.u32,
});
const dashOrPush = field.checked(
  field.struct<DashOrPush>({
    kind: field.oneOf(["dash", "push"]),
    startTick: field.f64,
    endTick: field.f64,
    velocity: point,
  }),
  ({ startTick, endTick, velocity }) =>
    length(velocity.x, velocity.y) * Math.abs(endTick - startTick) <= MAX_COORDINATE,
  "a dash or push",
);
const terrainKinds = field.list(field.struct<Omit<TerrainKind, "conceals">>({ name: field.text, speed }));
const profile = field.struct<MovementProfile>({
  radius: field.checked(field.f64, (value) => value >= 0 && value <= MAX_RADIUS, "a radius"),
  terrainSpeeds: {
    write: (output, speeds) =>
      terrainKinds.write(
        output,
        Object.entries(speeds).map(([name, speed]) => ({ name, speed })),
      ),
    read: (input) => Object.fromEntries(terrainKinds.read(input).map(({ name, speed }) => [name, speed])),
  },
});

/** The records of the present format. */
export const recordCodec = recordCodecOf(FORMAT_VERSION);

export function recordCodecOf(format: number): field.Codec<RecordingRecord> {
  /** An optional field that the formats before `since` lack. */
  const added = <T>(codec: field.Codec<T>, since = 2): field.Codec<T | undefined> =>
    format >= since ? field.optional(codec, undefined) : { write: () => {}, read: () => undefined };

  const waypoint = field.struct<Waypoint>({
    x: coordinate,
    y: coordinate,
    tick: field.f64,
    allowance: field.f64,
    effort: added(field.f64),
    split: added(field.flag),
  });

  const body = field.struct<BodySnapshot>({
    ...identity,
    motion: field.struct<Motion>({
      track: field.checked(field.list(waypoint), (track) => track.length > 0, "a track's length"),
      speed,
      rooted: field.flag,
      lastPathId: field.optional(field.u32, null),
      maxPace: added(pace),
      paces: added(field.checked(field.list(paceChange), (paces) => paces.length > 0, "a list of paces")),
      dashRule: added(dashRule),
      lastDashTick: added(field.f64),
      dashOrPush: added(dashOrPush),
      earlierDashOrPush: added(dashOrPush),
    }),
    leg: field.struct<Leg>({
      fromX: coordinate,
      fromY: coordinate,
      toX: coordinate,
      toY: coordinate,
      startTick: field.f64,
      endTick: field.f64,
    }),
    glide: field.struct({ at: point, goal: point, unitsPerSecond: speed }),
    profile: added(profile),
    solid: added(field.flag, 3),
  });

  return field.union<RecordingRecord>({
    start: {
      map: field.text,
      channel: field.u32,
      roomId: field.text,
      unixMs,
      width: field.u32,
      height: field.u32,
      origin: cell,
      flipped: field.list(cell),
      snapshot: field.struct<Snapshot>({ tick: field.u32, bodies: field.list(body) }),
      checksum: field.u32,
      terrainKinds: added(terrainKinds),
      steps: added(field.oneOf([4, 8]), 3),
      hasSides: added(field.flag, 3),
    },
    ticks: { count: field.u16, checksum: field.u32 },
    clock: { unixMs },
    end: { reason: field.oneOf(["closed", "continued", "overloaded"]), checksum: field.u32 },
    add: {
      ...identity,
      at: point,
      speed,
      allowance: field.f64,
      profile: added(profile),
      lastDashTick: added(field.f64),
      solid: added(field.flag, 3),
    },
    request: {
      id,
      type: field.oneOf(REQUEST_TYPES),
      payload: field.bytes,
      timed: field.flag,
      stale: field.flag,
    },
    cells: {
      cells: field.list(cell),
      blocked: field.flag,
      refuge: point,
      ownRefuges: added(field.list(field.struct({ id, at: point }))),
    },
    remove: { id },
    speed: { id, speed },
    root: { id, rooted: field.flag },
    stop: { id },
    teleport: { id, to: point },
    walk: { id, corners: field.list(cell) },
    route: {
      id,
      corners: field.list(point),
      startTick: field.optional(field.u32, undefined),
      endTick: field.optional(field.u32, undefined),
    },
    profile: { id, profile, to: field.optional(point, undefined) },
    maxPace: { id, maxPace: pace },
    dashRule: { id, rule: field.optional(dashRule, undefined) },
    push: { id, offset: point, ticks },
    instance: { instance: field.text },
    solid: { id, solid: field.flag },
  });
}
