import CRC32 from "crc-32";
import type { Simulation } from "../../shared/simulation/simulation.js";

const ENTRY_BYTES = 20;
let scratch = new DataView(new ArrayBuffer(0));

/** A CRC-32 over each entity's id and the exact bits of its position, in order of id. */
export function positionChecksum({ bodies }: Simulation): number {
  if (scratch.byteLength < bodies.length * ENTRY_BYTES)
    scratch = new DataView(new ArrayBuffer(2 * bodies.length * ENTRY_BYTES));
  let at = 0;
  for (const body of bodies) {
    if (!body) continue;
    scratch.setUint32(at, body.id);
    scratch.setFloat64(at + 4, body.mover.rawX);
    scratch.setFloat64(at + 12, body.mover.rawY);
    at += ENTRY_BYTES;
  }
  return CRC32.buf(new Uint8Array(scratch.buffer, 0, at)) >>> 0;
}
