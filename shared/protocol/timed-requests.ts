import type { DashRequest } from "../movement/dash-rule.js";
import type { PaceRequest } from "../movement/pace-rule.js";
import { failure, type RefusalReason, type Result } from "../movement/reasons.js";
import { MAX_ROUTE_CORNERS, type RouteRequest } from "../movement/route-rule.js";
import { viewOf } from "./messages.js";
import type { RequestCodec } from "./request-codec.js";

// RouteClaim, Pace and Dash are laid out alike: a u32 start tick, which the reply echoes, and then f64 numbers.

const TICK_BYTES = 4;
const NUMBER_BYTES = 8;

export function encodeRoute({ startTick, corners }: RouteRequest): Uint8Array {
  return encode(
    startTick,
    corners.flatMap(({ x, y }) => [x, y]),
  );
}

export const routeCodec = codec<RouteRequest>(2, 2 * MAX_ROUTE_CORNERS, (startTick, numbers) => ({
  startTick,
  corners: numbers.flatMap((x, index) => (index % 2 === 0 ? [{ x, y: numbers[index + 1] }] : [])),
}));

export function encodePace({ startTick, pace }: PaceRequest): Uint8Array {
  return encode(startTick, [pace]);
}

export const paceCodec = codec<PaceRequest>(1, 1, (startTick, [pace]) => ({ startTick, pace }));

export function encodeDash({ startTick, direction }: DashRequest): Uint8Array {
  return encode(startTick, [direction.x, direction.y]);
}

export const dashCodec = codec<DashRequest>(2, 2, (startTick, [x, y]) => ({
  startTick,
  direction: { x, y },
}));

function encode(startTick: number, numbers: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(TICK_BYTES + numbers.length * NUMBER_BYTES);
  const view = viewOf(bytes);
  view.setUint32(0, startTick);
  for (const [index, number] of numbers.entries()) view.setFloat64(TICK_BYTES + index * NUMBER_BYTES, number);
  return bytes;
}

/** The numbers come in groups of `groupSize`: at least one group, and at most `maxCount` numbers. */
function codec<Request extends { readonly startTick: number }>(
  groupSize: number,
  maxCount: number,
  build: (startTick: number, numbers: number[]) => Request,
): RequestCodec<Request> {
  const maxBytes = TICK_BYTES + maxCount * NUMBER_BYTES;
  const faultOf = ({ length }: Uint8Array): RefusalReason | undefined => {
    if (length < TICK_BYTES + groupSize * NUMBER_BYTES) return "ShortPayload";
    if (length > maxBytes) return "TooLong";
    return (length - TICK_BYTES) % (groupSize * NUMBER_BYTES) === 0 ? undefined : "BadLength";
  };
  return {
    decode(payload): Result<Request> {
      const fault = faultOf(payload);
      if (fault) return failure(fault);
      const view = viewOf(payload);
      const numbers: number[] = [];
      for (let at = TICK_BYTES; at < payload.length; at += NUMBER_BYTES) numbers.push(view.getFloat64(at));
      return { ok: true, ...build(view.getUint32(0), numbers) };
    },
    echo: ({ startTick }) => startTick,
    trim: (payload) => payload.subarray(0, maxBytes + 1),
  };
}
