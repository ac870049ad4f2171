import { strFromU8, strToU8 } from "fflate";
import { failure, type Result } from "../movement/reasons.js";
import type { ShotKey } from "../shots/marks.js";
import { MAX_KIND_BYTES, type ShotRequest, type ShotRule } from "../shots/shot-rule.js";
import type { Ray } from "../shots/sweep.js";
import { viewOf } from "./messages.js";
import type { RequestCodec } from "./request-codec.js";

const REQUEST_BYTES = 36;

/** A u32 serial, which the reply echoes, four f64 numbers, and the kind in UTF-8. */
export function encodeShoot({ serial, tick, viewTick, direction, kind }: ShotRequest): Uint8Array {
  const name = strToU8(kind);
  const bytes = new Uint8Array(REQUEST_BYTES + name.length);
  const view = viewOf(bytes);
  view.setUint32(0, serial);
  for (const [index, number] of [tick, viewTick, direction.x, direction.y].entries())
    view.setFloat64(4 + 8 * index, number);
  bytes.set(name, REQUEST_BYTES);
  return bytes;
}

export const shootCodec: RequestCodec<ShotRequest> = {
  decode(payload) {
    if (payload.length <= REQUEST_BYTES) return failure("ShortPayload");
    if (payload.length > REQUEST_BYTES + MAX_KIND_BYTES) return failure("TooLong");
    const view = viewOf(payload);
    return {
      ok: true,
      serial: view.getUint32(0),
      tick: view.getFloat64(4),
      viewTick: view.getFloat64(12),
      direction: { x: view.getFloat64(20), y: view.getFloat64(28) },
      kind: strFromU8(payload.subarray(REQUEST_BYTES)),
    };
  },
  echo: ({ serial }) => serial,
  trim: (payload) => payload.subarray(0, REQUEST_BYTES + MAX_KIND_BYTES + 1),
};

/** What a client needs in order to shoot, and to be shot at. */
export interface ShotInfo {
  readonly key: ShotKey;
  readonly serial: number;
  readonly rules: readonly ShotRule[];
  readonly readyTicks: readonly (readonly [kind: string, tick: number])[];
  /** The game's shots are drawn this far behind the avatar's own clock, and judged so. */
  readonly dodgeTicks: number;
}

/** As JSON. */
export function encodeShotInfo(info: ShotInfo): Uint8Array {
  return strToU8(JSON.stringify(info));
}

export function decodeShotInfo(bytes: Uint8Array): Result<{ readonly info: ShotInfo }> {
  try {
    const info = JSON.parse(strFromU8(bytes));
    return Array.isArray(info.rules) ? { ok: true, info } : failure("BadLength");
  } catch {
    return failure("BadLength");
  }
}

/** A shot from where a viewer first sees it. It has no range, which would tell where it began. */
export interface ShotStart extends Ray {
  readonly id: number;
  /** When it is at `from`. */
  readonly tick: number;
  readonly unitsPerTick: number;
  readonly radius: number;
  readonly teamMark: number;
  /** Whether the game fired it, and not a client. */
  readonly byGame: boolean;
  readonly pierces: boolean;
  readonly kind: string;
  readonly by: string | undefined;
}

export const SHOT_ENDINGS = ["hit", "wall", "range", "lost"] as const;

export interface ShotStop {
  readonly id: number;
  /** "lost" has no place: the shot ended out of sight, or never left. */
  readonly why: (typeof SHOT_ENDINGS)[number];
  readonly x: number;
  readonly y: number;
  readonly target: string | undefined;
}

// A Shots message is a run of records. Each begins with a tag, which is an ending's index or START and its flags.
const START = 0x80;
const BY_GAME = 1;
const PIERCES = 2;
const START_BYTES = 43;
const STOP_BYTES = 17;
const MAX_TEXT_BYTES = 255;

const scratch = new Uint8Array(START_BYTES + 2 * (1 + MAX_TEXT_BYTES));
const scratchView = viewOf(scratch);

export function encodeShotStart(start: ShotStart): Uint8Array {
  const view = scratchView;
  view.setUint8(0, START | (start.byGame ? BY_GAME : 0) | (start.pierces ? PIERCES : 0));
  view.setFloat64(1, start.id);
  view.setFloat32(9, start.from.x);
  view.setFloat32(13, start.from.y);
  view.setFloat32(17, start.direction.x);
  view.setFloat32(21, start.direction.y);
  view.setFloat64(25, start.tick);
  view.setFloat32(33, start.unitsPerTick);
  view.setFloat32(37, start.radius);
  view.setUint16(41, start.teamMark);
  return scratch.slice(0, writeText(writeText(START_BYTES, start.kind), start.by));
}

export function encodeShotStop({ id, why, x, y, target }: ShotStop): Uint8Array {
  scratchView.setUint8(0, SHOT_ENDINGS.indexOf(why));
  scratchView.setFloat64(1, id);
  scratchView.setFloat32(9, x);
  scratchView.setFloat32(13, y);
  return scratch.slice(0, writeText(STOP_BYTES, target));
}

/** A u8 length and UTF-8. Returns where it ends. Most texts are ASCII, for which a call of the encoder costs too much. */
function writeText(at: number, text = ""): number {
  let length = 0;
  while (length < text.length && text.charCodeAt(length) < 0x80)
    scratch[at + 1 + length] = text.charCodeAt(length++);
  if (length < text.length) {
    const bytes = strToU8(text);
    scratch.set(bytes, at + 1);
    length = bytes.length;
  }
  scratch[at] = length;
  return at + 1 + length;
}

export function decodeShots(bytes: Uint8Array): Result<{ readonly records: (ShotStart | ShotStop)[] }> {
  const view = viewOf(bytes);
  const records: (ShotStart | ShotStop)[] = [];
  let next = 0;
  const text = (): string | undefined => {
    const start = next + 1;
    next = start + (bytes[next] ?? 0);
    return strFromU8(bytes.subarray(start, next)) || undefined;
  };
  while (next < bytes.length) {
    const at = next;
    const tag = bytes[at];
    next += tag & START ? START_BYTES : STOP_BYTES;
    if (next > bytes.length) break;
    const [id, x, y] = [view.getFloat64(at + 1), view.getFloat32(at + 9), view.getFloat32(at + 13)];
    records.push(
      tag & START
        ? {
            id,
            from: { x, y },
            direction: { x: view.getFloat32(at + 17), y: view.getFloat32(at + 21) },
            tick: view.getFloat64(at + 25),
            unitsPerTick: view.getFloat32(at + 33),
            radius: view.getFloat32(at + 37),
            teamMark: view.getUint16(at + 41),
            byGame: (tag & BY_GAME) !== 0,
            pierces: (tag & PIERCES) !== 0,
            kind: text() ?? "",
            by: text(),
          }
        : { id, why: SHOT_ENDINGS[tag] ?? "lost", x, y, target: text() },
    );
  }
  return next === bytes.length ? { ok: true, records } : failure("BadLength");
}
