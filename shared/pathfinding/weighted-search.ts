import type { Ground } from "../map/ground.js";
import type { Terrain } from "../map/terrain.js";
import type { Cell } from "../math/geometry.js";
import { BucketQueue, EMPTY } from "./bucket-queue.js";
import { CostTable } from "./cost-table.js";
import { LIMIT_REACHED, NO_PATH } from "./jump-search.js";
import { FIRST_DIAGONAL, STEP_X, STEP_Y } from "./moves.js";
import type { PackedGrid } from "./packed-grid.js";

const CELLS_PER_EXPANSION = 8;
/** The cost of a straight step on the fastest terrain, and so the number of the queue's buckets in it. */
const LEAST_STEP_COST = 2;
/** Sums that differ by a smaller ratio are the same steps in another order. */
const ROUNDING = 1 + 1e-12;

/** In the table, a step is a direction or `NO_STEP`, and has `EXPANDED` added once its cell has been. */
const NO_STEP = 8;
const EXPANDED = 16;

/**
 * The steps worth taking from a cell, a bit for each, by the step that led to it times 512 plus which of the
 * nine cells round it are free. Where those have one terrain, the rules of jump point search leave out every
 * neighbour that the previous cell reaches as cheaply. `NO_STEP` leaves out none.
 */
const EXITS = Uint8Array.from({ length: (NO_STEP + 1) * 512 }, (_, index: number): number => {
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

/**
 * A* for ground whose cells differ in cost. Its queue is only roughly in order, so a cell may be expanded
 * again, and the search ends when nothing is left that could beat the best path to the goal.
 */
export class WeightedSearch {
  /** How many the latest search used. */
  expansions = 0;
  private readonly table = new CostTable();
  private readonly queue = new BucketQueue();
  /** The cost of a straight step, by the values of the terrain's cells. */
  private readonly stepCosts = new Float64Array(256);

  /** Gives the nodes of the cheapest path, `NO_PATH` or `LIMIT_REACHED`. Both ends must be free nodes. */
  run(
    ground: Ground,
    terrain: Terrain,
    nodes: PackedGrid,
    from: Cell,
    to: Cell,
    maxExpansions: number,
  ): Cell[] | number {
    const { table, stepCosts } = this;
    const { factors, maxFactor } = ground;
    for (let number = 0; number < factors.length; number++) {
      stepCosts[number] = (LEAST_STEP_COST * maxFactor) / factors[number];
    }
    table.fit(nodes.width, nodes.height);
    try {
      const start = table.slotOf(from.x | 0, from.y | 0);
      const goal = table.slotOf(to.x | 0, to.y | 0);
      table.costs[start] = 0;
      table.steps[start] = NO_STEP;
      const estimate = leastCost((from.x - to.x) | 0, (from.y - to.y) | 0);
      this.queue.reset(estimate);
      this.queue.add(start, estimate);
      const maxCells = Math.ceil(maxExpansions) * CELLS_PER_EXPANSION;
      if (!this.search(terrain.cells, nodes, ground.bodyCells % 2 === 1, goal, maxCells))
        return LIMIT_REACHED;
      return table.costs[goal] === Infinity ? NO_PATH : this.trace(goal);
    } finally {
      table.clear();
    }
  }

  /** Returns whether it finished within the bound. */
  private search(
    kinds: Uint8Array,
    nodes: PackedGrid,
    onCenters: boolean,
    goal: number,
    maxCells: number,
  ): boolean {
    const { table, queue, stepCosts } = this;
    const { words, wordsPerRow, width, height } = nodes;
    const goalX = table.xOf(goal);
    const goalY = table.yOf(goal);
    let bestCost = table.costs[goal];
    let expanded = 0;
    let finished = true;
    for (let slot = queue.take(); slot !== EMPTY && queue.key < bestCost; slot = queue.take()) {
      const step = table.steps[slot];
      if (step >= EXPANDED) continue;
      table.steps[slot] = step | EXPANDED;
      const x = table.xOf(slot);
      const y = table.yOf(slot);
      const cost = table.costs[slot];
      if (bestCost !== Infinity && (cost + leastCost(x - goalX, y - goalY)) * ROUNDING >= bestCost) continue;
      // Negated so that a bound of NaN stops the search too.
      if (!(expanded < maxCells)) {
        finished = false;
        break;
      }
      expanded++;

      const index = (Math.imul(y, width) + x) | 0;
      const ownCost = stepCosts[kinds[index]];
      const even = x > 0 && y > 0 && x < width - 1 && y < height - 1 && isOneKind(kinds, index, width);
      const free = freeAround(words, nodes.rowBit(x, y), wordsPerRow);
      for (let exits = EXITS[((even ? step : NO_STEP) << 9) | free]; exits !== 0; exits &= exits - 1) {
        const exit = 31 - Math.clz32(exits & -exits);
        const stepX = STEP_X[exit];
        const stepY = STEP_Y[exit];
        // A step between centres lies half in each cell, and one between corners in a single cell.
        const stepCost = onCenters
          ? (ownCost + stepCosts[kinds[index + Math.imul(stepY, width) + stepX]]) / 2
          : stepCosts[kinds[index + Math.imul(stepY >> 1, width) + (stepX >> 1)]];
        const nextCost = cost + (exit < FIRST_DIAGONAL ? stepCost : stepCost * Math.SQRT2);
        const next = table.slotOf(x + stepX, y + stepY);
        if (nextCost * ROUNDING >= table.costs[next]) continue;
        table.costs[next] = nextCost;
        table.steps[next] = exit;
        if (next === goal) bestCost = nextCost;
        else queue.add(next, nextCost + leastCost(x + stepX - goalX, y + stepY - goalY));
      }
    }
    this.expansions = Math.ceil(expanded / CELLS_PER_EXPANSION);
    return finished;
  }

  private trace(goal: number): Cell[] {
    const { table } = this;
    const path: Cell[] = [];
    for (let x = table.xOf(goal), y = table.yOf(goal); ; ) {
      path.push({ x, y });
      const step = table.steps[table.slotOf(x, y)] & ~EXPANDED;
      if (step === NO_STEP) return path.reverse();
      x -= STEP_X[step];
      y -= STEP_Y[step];
    }
  }
}

/** The cost of a move over the fastest terrain, with no wall in the way. */
function leastCost(offsetX: number, offsetY: number): number {
  const across = Math.abs(offsetX);
  const down = Math.abs(offsetY);
  return (across + down + Math.min(across, down) * (Math.SQRT2 - 2)) * LEAST_STEP_COST;
}

function isOneKind(kinds: Uint8Array, index: number, width: number): boolean {
  const kind = kinds[index];
  const above = index - width;
  const below = index + width;
  return (
    ((kinds[above - 1] ^ kind) |
      (kinds[above] ^ kind) |
      (kinds[above + 1] ^ kind) |
      (kinds[index - 1] ^ kind) |
      (kinds[index + 1] ^ kind) |
      (kinds[below - 1] ^ kind) |
      (kinds[below] ^ kind) |
      (kinds[below + 1] ^ kind)) ===
    0
  );
}

/** Nine bits, row by row, for a cell and those round it. */
function freeAround(words: Int32Array, rowBit: number, wordsPerRow: number): number {
  const index = (rowBit - 1) >> 5;
  const shift = (rowBit - 1) & 31;
  return (
    threeBits(words, index - wordsPerRow, shift) |
    (threeBits(words, index, shift) << 3) |
    (threeBits(words, index + wordsPerRow, shift) << 6)
  );
}

function threeBits(words: Int32Array, index: number, shift: number): number {
  return ((words[index] >>> shift) | ((words[index + 1] << 1) << (31 - shift))) & 7;
}
