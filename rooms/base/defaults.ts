// These two are multiplied by a map's `cellsPerTile`.
/** Units a second: four tiles. */
export const DEFAULT_SPEED = 32;
export const DEFAULT_AOI_BLOCK_CELLS = 16;
export const DEFAULT_MAX_REWIND_MS = 500;
