import type { Terrain } from "../map/terrain.js";
import { GRID_SIZE } from "../math/geometry.js";

/** What `patchAt` gives outside any bush. */
export const IN_THE_OPEN = 0;

const byTerrain = new WeakMap<Terrain, Bushes>();

/** Nothing for a map on which no terrain conceals. */
export function bushesOf(terrain: Terrain | undefined): Bushes | undefined {
  if (!terrain?.kinds.some(({ conceals }) => conceals)) return undefined;
  if (!byTerrain.has(terrain)) byTerrain.set(terrain, new Bushes(terrain));
  return byTerrain.get(terrain);
}

/** The patches of concealing terrain: cells that are joined by their sides, of whatever kind. */
export class Bushes {
  readonly #terrain: Terrain;
  /** By the values of `terrain.cells`. */
  readonly #conceals: boolean[];
  /** A patch is numbered when it is first asked for. Until then its memory is not touched. */
  readonly #patches: Uint32Array;
  #count = 0;

  constructor(terrain: Terrain) {
    this.#terrain = terrain;
    this.#conceals = [false, ...terrain.kinds.map(({ conceals }) => conceals === true)];
    this.#patches = new Uint32Array(terrain.cells.length);
  }

  /** The number of the patch that a position, in units, is in. */
  patchAt(x: number, y: number): number {
    const terrain = this.#terrain;
    const cellX = Math.floor(x / GRID_SIZE);
    const cellY = Math.floor(y / GRID_SIZE);
    if (!this.#conceals[terrain.numberAt(cellX, cellY)]) return IN_THE_OPEN;
    const index = (cellY - terrain.origin.y) * terrain.width + (cellX - terrain.origin.x);
    return this.#patches[index] || this.#fill(index);
  }

  #fill(start: number): number {
    const { width, cells } = this.#terrain;
    const patch = ++this.#count;
    const open: number[] = [];
    const reach = (index: number): void => {
      if (!this.#conceals[cells[index]] || this.#patches[index] === patch) return;
      this.#patches[index] = patch;
      open.push(index);
    };
    reach(start);
    for (let index = open.pop(); index !== undefined; index = open.pop()) {
      if (index % width > 0) reach(index - 1);
      if (index % width < width - 1) reach(index + 1);
      if (index >= width) reach(index - width);
      if (index + width < cells.length) reach(index + width);
    }
    return patch;
  }
}
