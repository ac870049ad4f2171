import type { Ground } from "../map/ground.js";
import type { Terrain } from "../map/terrain.js";
import type { Cell } from "../math/geometry.js";
import { BucketQueue, EMPTY } from "./bucket-queue.js";
import { CostTable, PAGE_SIDE } from "./cost-table.js";
import { LIMIT_REACHED, NO_PATH } from "./jump-search.js";
import { FIRST_DIAGONAL, STEP_X, STEP_Y } from "./moves.js";
import { EXITS, freeAround, isOneKind, NO_STEP } from "./neighbours.js";
import type { PackedGrid } from "./packed-grid.js";

const CELLS_PER_EXPANSION = 8;
/** The cost of a straight step on the fastest terrain, and so the number of the queue's buckets in it. */
const LEAST_STEP_COST = 2;
/** A cell with one way on is followed at once, unless that strays by more than this. */
const DETOUR_COST = 3 * LEAST_STEP_COST;
/** Sums that differ by a smaller ratio are the same steps in another order. */
const ROUNDING = 1 + 1e-12;

/** In the table, a step is a direction or `NO_STEP`, and has `EXPANDED` added once its cell has been. */
const EXPANDED = 16;

const HALF_LENGTHS = Float64Array.from(STEP_X, (_, step) => (step < FIRST_DIAGONAL ? 1 : Math.SQRT2) / 2);
const SLOT_OFFSETS = STEP_X.map((x, step) => STEP_Y[step] * PAGE_SIDE + x);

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
  /** By direction: where the cells that hold the two halves of a step are, counted from the one it leaves. */
  private readonly firstHalves = new Int32Array(8);
  private readonly secondHalves = new Int32Array(8);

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
    const onCenters = ground.bodyCells % 2 === 1;
    for (let step = 0; step < 8; step++) {
      // A step between centres lies half in each cell, and one between corners in a single cell.
      const single = (STEP_Y[step] >> 1) * nodes.width + (STEP_X[step] >> 1);
      this.firstHalves[step] = onCenters ? 0 : single;
      this.secondHalves[step] = onCenters ? STEP_Y[step] * nodes.width + STEP_X[step] : single;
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
      if (!this.search(terrain.cells, nodes, goal, maxCells)) return LIMIT_REACHED;
      return table.costs[goal] === Infinity ? NO_PATH : this.trace(goal);
    } finally {
      table.clear();
    }
  }

  /** Returns whether it finished within the bound. */
  private search(kinds: Uint8Array, nodes: PackedGrid, goal: number, maxCells: number): boolean {
    const { table, queue, stepCosts, firstHalves, secondHalves } = this;
    const { words, wordsPerRow, width, height } = nodes;
    const kindsView = new DataView(kinds.buffer, kinds.byteOffset, kinds.byteLength);
    const firstBit = nodes.rowBit(0, 0);
    const goalX = table.xOf(goal);
    const goalY = table.yOf(goal);
    let { costs, steps } = table;
    let bestCost = costs[goal];
    let expanded = 0;
    let finished = true;
    for (let following = EMPTY; ; ) {
      const slot = following === EMPTY ? queue.take() : following;
      following = EMPTY;
      if (slot === EMPTY || queue.key >= bestCost) break;
      const step = steps[slot];
      if (step >= EXPANDED) continue;
      steps[slot] = step | EXPANDED;
      const x = table.xOf(slot);
      const y = table.yOf(slot);
      const cost = costs[slot];
      if (bestCost !== Infinity && (cost + leastCost(x - goalX, y - goalY)) * ROUNDING >= bestCost) continue;
      finished = expanded < maxCells;
      if (!finished) break;
      expanded++;

      const index = (Math.imul(y, width) + x) | 0;
      const even = x > 0 && y > 0 && x < width - 2 && y < height - 1 && isOneKind(kindsView, index, width);
      const free = freeAround(words, (firstBit + (Math.imul(y, wordsPerRow) << 5) + x) | 0, wordsPerRow);
      let exits = EXITS[((even ? step : NO_STEP) << 9) | free] & ~(1 << (step ^ 2));
      const oneWay = (exits & (exits - 1)) === 0;
      const insidePage = ((x + 1) & (PAGE_SIDE - 1)) > 1 && ((y + 1) & (PAGE_SIDE - 1)) > 1;
      for (; exits !== 0; exits &= exits - 1) {
        const exit = 31 - Math.clz32(exits & -exits);
        const halves =
          stepCosts[kinds[index + firstHalves[exit]]] + stepCosts[kinds[index + secondHalves[exit]]];
        const nextCost = cost + halves * HALF_LENGTHS[exit];
        let next = slot + SLOT_OFFSETS[exit];
        if (!insidePage) {
          next = table.slotOf(x + STEP_X[exit], y + STEP_Y[exit]);
          ({ costs, steps } = table);
        }
        if (nextCost * ROUNDING >= costs[next]) continue;
        costs[next] = nextCost;
        steps[next] = exit;
        const key = Math.floor(nextCost + leastCost(x + STEP_X[exit] - goalX, y + STEP_Y[exit] - goalY));
        if (next === goal) bestCost = nextCost;
        else if (oneWay && key <= queue.key + DETOUR_COST) following = next;
        else queue.add(next, key);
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

/** The cost of a move over the fastest terrain, with no wall in the way. Masks, since branches would be slower. */
function leastCost(offsetX: number, offsetY: number): number {
  const across = (offsetX ^ (offsetX >> 31)) - (offsetX >> 31);
  const down = (offsetY ^ (offsetY >> 31)) - (offsetY >> 31);
  const lesser = down + ((across - down) & ((across - down) >> 31));
  return (across + down + lesser * (Math.SQRT2 - 2)) * LEAST_STEP_COST;
}
