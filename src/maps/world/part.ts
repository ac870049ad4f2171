import type { MapPart } from "../../../shared/map/parts.js";
import type { Cell } from "../../../shared/math/geometry.js";
import type { MapDraft, TiledFindings } from "../draft.js";
import type { SettledSpawns } from "../spawns.js";

/** A part as it was read alone, and its place in the world. */
export interface ReadPart extends MapPart {
  readonly draft: MapDraft & { readonly tiled: TiledFindings };
  readonly isInfinite: boolean;
  readonly settled: SettledSpawns;
  /** The world's cell that is its own (0, 0). */
  readonly offset: Cell;
}
