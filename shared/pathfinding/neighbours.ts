import { FIRST_DIAGONAL, STEP_X, STEP_Y } from "./moves.js";

/** In place of a direction, where no step led to a cell or it is not to count. */
export const NO_STEP = 8;

/**
 * The steps worth taking from a cell, a bit for each, by the step that led to it times 512 plus which of the
 * nine cells round it are free. Where those have one terrain, the rules of jump point search leave out every
 * neighbour that the previous cell reaches as cheaply. `NO_STEP` leaves out none.
 */
export const EXITS = Uint8Array.from({ length: (NO_STEP + 1) * 512 }, (_, index: number): number => {
  const isFree = (x: number, y: number): boolean => ((index >> (3 * y + x + 4)) & 1) === 1;
  const step = index >> 9;
  let exits = 0;
  for (let exit = 0; exit < 8; exit++) {
    const [x, y] = [STEP_X[exit], STEP_Y[exit]];
    if (isFree(x, y) && isFree(x, 0) && isFree(0, y) && (step === NO_STEP || follows(step, x, y, isFree))) {
      exits |= 1 << exit;
    }
  }
  return exits;
});

function follows(step: number, x: number, y: number, isFree: (x: number, y: number) => boolean): boolean {
  const [aheadX, aheadY] = [STEP_X[step], STEP_Y[step]];
  if (x * aheadX < 0 || y * aheadY < 0) return false;
  if (step >= FIRST_DIAGONAL || (x === aheadX && y === aheadY)) return true;
  // A straight run turns only where a wall beside it has just ended.
  return aheadX === 0 ? !isFree(x, -aheadY) : !isFree(-aheadX, y);
}

/** Nine bits, row by row, for a cell and those round it. */
export function freeAround(words: Int32Array, rowBit: number, wordsPerRow: number): number {
  const index = (rowBit - 1) >> 5;
  const shift = (rowBit - 1) & 31;
  let above = words[index - wordsPerRow] >> shift;
  let own = words[index] >> shift;
  let below = words[index + wordsPerRow] >> shift;
  if (shift > 29) {
    const kept = (1 << (32 - shift)) - 1;
    above = (above & kept) | (words[index + 1 - wordsPerRow] << (32 - shift));
    own = (own & kept) | (words[index + 1] << (32 - shift));
    below = (below & kept) | (words[index + 1 + wordsPerRow] << (32 - shift));
  }
  return (above & 7) | ((own & 7) << 3) | ((below & 7) << 6);
}

/** Whether a cell and those round it have one terrain. It reads four bytes of each row, and uses three. */
export function isOneKind(kinds: DataView, index: number, width: number): boolean {
  const own = kinds.getInt32(index - 1, true);
  const above = kinds.getInt32(index - 1 - width, true);
  const below = kinds.getInt32(index - 1 + width, true);
  return ((((own ^ above) | (own ^ below)) << 8) | ((own ^ (own >> 8)) << 16)) === 0;
}
