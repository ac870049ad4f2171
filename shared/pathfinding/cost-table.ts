/** A slot's low 4 bits are the cell's column in its page, and the next 4 its row. */
export const PAGE_SIDE = 16;
const PAGE_CELLS = PAGE_SIDE * PAGE_SIDE;
const INITIAL_PAGES = 16;
/** Arrays that grew beyond this are dropped after the search, so one huge search pins no memory. */
const RETAINED_PAGES = 4096;
const NO_PAGE = -1;

/**
 * What a search knows of each cell. It is kept in square pages that are handed out as the search reaches
 * them, so its size follows the search and not the map.
 */
export class CostTable {
  /** By slot: the lowest cost so far. Taking a new slot may replace this array and `steps`. */
  costs = new Float64Array(INITIAL_PAGES * PAGE_CELLS);
  /** By slot: the search's own note of the step that led there. */
  steps = new Uint8Array(INITIAL_PAGES * PAGE_CELLS);
  /** The top-left cell of each page, x and y in turn. */
  private corners = new Int32Array(2 * INITIAL_PAGES);
  private pageCount = 0;
  /** The first slot of each page of the map, row by row. */
  private firstSlots = new Int32Array(0);
  private pagesPerRow = 0;

  /** The table must be clear. */
  fit(width: number, height: number): void {
    this.pagesPerRow = (width >> 4) + 1;
    const pages = this.pagesPerRow * ((height >> 4) + 1);
    if (this.firstSlots.length < pages) this.firstSlots = new Int32Array(pages).fill(NO_PAGE);
  }

  clear(): void {
    for (let page = 0; page < this.pageCount; page++) {
      this.firstSlots[this.pageAt(this.corners[2 * page], this.corners[2 * page + 1])] = NO_PAGE;
    }
    this.pageCount = 0;
    if (this.corners.length > 2 * RETAINED_PAGES) this.resize(RETAINED_PAGES);
  }

  slotOf(x: number, y: number): number {
    const first = this.firstSlots[this.pageAt(x, y)];
    return (first === NO_PAGE ? this.addPage(x, y) : first) | ((y & 15) << 4) | (x & 15);
  }

  xOf(slot: number): number {
    return this.corners[(slot >> 8) << 1] | (slot & 15);
  }

  yOf(slot: number): number {
    return this.corners[((slot >> 8) << 1) | 1] | ((slot >> 4) & 15);
  }

  private pageAt(x: number, y: number): number {
    return (Math.imul(y >> 4, this.pagesPerRow) + (x >> 4)) | 0;
  }

  private addPage(x: number, y: number): number {
    if (2 * this.pageCount === this.corners.length) this.resize(2 * this.pageCount);
    const page = this.pageCount++;
    const first = page * PAGE_CELLS;
    this.corners[2 * page] = x & ~15;
    this.corners[2 * page + 1] = y & ~15;
    this.firstSlots[this.pageAt(x, y)] = first;
    this.costs.fill(Infinity, first, first + PAGE_CELLS);
    return first;
  }

  private resize(pages: number): void {
    const { costs, steps, corners, pageCount } = this;
    this.costs = new Float64Array(pages * PAGE_CELLS);
    this.steps = new Uint8Array(pages * PAGE_CELLS);
    this.corners = new Int32Array(2 * pages);
    this.costs.set(costs.subarray(0, pageCount * PAGE_CELLS));
    this.steps.set(steps.subarray(0, pageCount * PAGE_CELLS));
    this.corners.set(corners.subarray(0, 2 * pageCount));
  }
}
