import { strFromU8, strToU8 } from "fflate";
import { failure, type Result } from "../movement/reasons.js";

/** A player's own sight and team, and where their client looks from. */
export interface OwnSight {
  readonly sight?: number;
  readonly team?: string;
  /** The id of the actor from whom it looks, if that is not the player. */
  readonly from?: string;
  /** The sight of whomever it looks from. Without one there is no fog. */
  readonly range?: number;
}

/** What a client needs in order to draw fog. */
export interface SightInfo {
  /** With this, `eyes` are all that there are. Without, they are those that have changed. */
  readonly own?: OwnSight;
  /** The team's members that have a sight, each as its id and its range. `null` takes one away. */
  readonly eyes: readonly (readonly [id: string, range: number | null])[];
}

/** As JSON. */
export function encodeSightInfo(info: SightInfo): Uint8Array {
  return strToU8(JSON.stringify(info));
}

export function decodeSightInfo(bytes: Uint8Array): Result<{ readonly info: SightInfo }> {
  try {
    const info = JSON.parse(strFromU8(bytes));
    return Array.isArray(info.eyes) ? { ok: true, info } : failure("BadLength");
  } catch {
    return failure("BadLength");
  }
}
