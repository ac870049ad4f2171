import type { Extent } from "../scale.js";

/** Notes where tiles are drawn, in a bit each. */
export class DrawnTiles {
  readonly #extent: Extent;
  readonly #bits: Uint8Array;
  #drawn = 0;
  #hasOpenTile = false;

  /** The extent is in tiles. */
  constructor(extent: Extent) {
    this.#extent = extent;
    this.#bits = new Uint8Array(Math.ceil((extent.width * extent.height) / 8));
  }

  draw(x: number, y: number, isOpen: boolean): void {
    this.#hasOpenTile ||= isOpen;
    const index = this.#indexOf(x, y);
    if (this.#has(index)) return;
    this.#bits[index >> 3] |= 1 << (index & 7);
    this.#drawn++;
  }

  forEachEmpty(visit: (x: number, y: number) => void): void {
    const { origin, width, height } = this.#extent;
    for (let index = 0; index < width * height; index++)
      if (!this.#has(index)) visit(origin.x + (index % width), origin.y + Math.floor(index / width));
  }

  /** A test for cells, unless tiles are drawn everywhere, or only walls are. */
  finish(cellsPerTile: number): ((x: number, y: number) => boolean) | undefined {
    if (!this.#hasOpenTile || this.#drawn === this.#extent.width * this.#extent.height) return undefined;
    return (x, y) => this.#has(this.#indexOf(Math.floor(x / cellsPerTile), Math.floor(y / cellsPerTile)));
  }

  #has(index: number): boolean {
    return (this.#bits[index >> 3] & (1 << (index & 7))) !== 0;
  }

  #indexOf(x: number, y: number): number {
    const { origin, width } = this.#extent;
    return (y - origin.y) * width + x - origin.x;
  }
}
