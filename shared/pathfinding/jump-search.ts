import { Frontier, NO_CORRIDOR, NO_NODE } from "./frontier.js";
import {
  FIRST_CORRIDOR_EXIT,
  FIRST_DIAGONAL,
  jumpPointExits,
  junctionExits,
  STEP_X,
  STEP_Y,
  scanDown,
  scanUp,
  waysOn,
} from "./moves.js";
import { bitAt, PackedGrid } from "./packed-grid.js";

/**
 * Whole-number step costs, so that sums and ties are exact. Their ratio is a convergent of √2, which ranks
 * paths as √2 does while they differ by fewer than 470,832 diagonal steps.
 */
const STRAIGHT_COST = 470_832;
const DIAGONAL_COST = 665_857;
/** Adds less than one unit of cost to a key: among equal nodes, the one nearest the goal goes first. */
const TIE_BREAK_WEIGHT = 2 ** -40;
/** A diagonal that has strayed this far waits in the queue, instead of sweeping on across the map. */
const DIAGONAL_DETOUR_COST = 8 * STRAIGHT_COST;
/** A corridor gets a node this often, which ends the walk round a closed loop. */
const MAX_CORRIDOR_STEPS = 256;

/** Bit n is set when n, a set of four directions, holds exactly one. */
const SINGLE_WAYS = 0b1_0001_0110;
const ALL_EXITS = 0xff;

export const NO_PATH = -1;
export const LIMIT_REACHED = -2;

const NO_GRID = new PackedGrid(0, 0);

/**
 * A* over jump points, with no corner cutting. Of all equally short paths it follows only those that take
 * their diagonal steps first, and those turn only where a wall beside them ends.
 */
export class JumpSearch {
  readonly frontier = new Frontier();
  /** How many the latest search used. */
  expansions = 0;
  private grid = NO_GRID;
  private goalX = 0;
  private goalY = 0;
  private goalRowBit = 0;
  private goalColumnBit = 0;
  /** What a step in each straight direction adds to a cell's row bit. */
  private readonly rowBitSteps = Int32Array.of(1, 0, -1, 0);

  /** Gives the goal's node in `frontier`, `NO_PATH` or `LIMIT_REACHED`. Both ends must be free cells. */
  run(grid: PackedGrid, x: number, y: number, goalX: number, goalY: number, maxExpansions: number): number {
    const { frontier } = this;
    this.grid = grid;
    this.goalX = goalX;
    this.goalY = goalY;
    this.goalRowBit = grid.rowBit(goalX, goalY);
    this.goalColumnBit = grid.columnBit(goalX, goalY);
    this.expansions = 0;
    this.rowBitSteps[1] = grid.wordsPerRow << 5;
    this.rowBitSteps[3] = -grid.wordsPerRow << 5;
    frontier.offer(x, y, NO_NODE, 0, ALL_EXITS, NO_CORRIDOR, 0);

    for (let node = frontier.takeBest(); node !== NO_NODE; node = frontier.takeBest()) {
      const nodeX = frontier.x[node];
      const nodeY = frontier.y[node];
      if (nodeX === goalX && nodeY === goalY) return node;
      // Negated so that a bound of NaN stops the search too.
      if (!(this.expansions++ < maxExpansions)) return LIMIT_REACHED;
      const bit = grid.rowBit(nodeX, nodeY);
      for (let exits = frontier.exits[node]; exits !== 0; exits &= exits - 1) {
        const exit = 31 - Math.clz32(exits & -exits);
        if (exit >= FIRST_CORRIDOR_EXIT) this.walkCorridor(node, bit, exit - FIRST_CORRIDOR_EXIT);
        else if (exit >= FIRST_DIAGONAL) this.jumpDiagonally(node, nodeX, nodeY, exit);
        else if (this.entersCorridor(bit, exit)) this.walkCorridor(node, bit, exit);
        else this.jumpStraight(node, nodeX, nodeY, exit);
      }
    }
    return NO_PATH;
  }

  /** Forgets the last search, and lets go of its grid. */
  clear(): void {
    this.frontier.clear();
    this.grid = NO_GRID;
  }

  private queue(x: number, y: number, parent: number, exits: number, corridor: number): void {
    const { frontier } = this;
    const legCost =
      corridor === NO_CORRIDOR
        ? openCost(x - frontier.x[parent], y - frontier.y[parent])
        : (corridor >> 2) * STRAIGHT_COST;
    const cost = frontier.cost[parent] + legCost;
    const remaining = openCost(x - this.goalX, y - this.goalY);
    frontier.offer(x, y, parent, cost, exits, corridor, cost + remaining + remaining * TIE_BREAK_WEIGHT);
  }

  private jumpDiagonally(node: number, startX: number, startY: number, direction: number): void {
    const { grid } = this;
    const { words } = grid;
    const stepX = STEP_X[direction];
    const stepY = STEP_Y[direction];
    const rowStep = Math.imul(stepY, grid.wordsPerRow << 5);
    const horizontal = 1 - stepX;
    const vertical = 2 - stepY;
    const detourLimit = openCost(startX - this.goalX, startY - this.goalY) + DIAGONAL_DETOUR_COST;
    let bit = grid.rowBit(startX, startY);
    let x = startX;
    let y = startY;
    for (let steps = 1; ; steps++) {
      if (!(bitAt(words, bit + stepX) & bitAt(words, bit + rowStep) & bitAt(words, bit + stepX + rowStep))) {
        return;
      }
      bit += stepX + rowStep;
      x += stepX;
      y += stepY;
      if (
        bit === this.goalRowBit ||
        steps * DIAGONAL_COST + openCost(x - this.goalX, y - this.goalY) > detourLimit
      ) {
        const exits = (1 << direction) | (1 << horizontal) | (1 << vertical);
        this.queue(x, y, node, exits, NO_CORRIDOR);
        return;
      }
      this.expansions++;
      this.jumpStraight(node, x, y, horizontal);
      this.jumpStraight(node, x, y, vertical);
    }
  }

  /** Runs to the next jump point, if there is one, and queues it. */
  private jumpStraight(node: number, x: number, y: number, direction: number): void {
    const { grid } = this;
    const { words } = grid;
    const vertical = direction & 1;
    const start = vertical ? grid.columnBit(x, y) : grid.rowBit(x, y);
    const goal = vertical ? this.goalColumnBit : this.goalRowBit;
    const lineWords = vertical ? grid.wordsPerColumn : grid.wordsPerRow;
    const sign = 1 - (direction & 2);
    const stop = sign > 0 ? scanUp(words, start, lineWords) : scanDown(words, start, lineWords);
    const steps = Math.imul(stop - start, sign);
    // Unsigned, so that a goal behind counts as far away.
    if (Math.imul(goal - start, sign) >>> 0 <= steps >>> 0) {
      this.queue(this.goalX, this.goalY, node, 0, NO_CORRIDOR);
    } else if (bitAt(words, stop)) {
      const exits = jumpPointExits(words, stop, lineWords, direction);
      this.queue(
        x + Math.imul(steps, STEP_X[direction]),
        y + Math.imul(steps, STEP_Y[direction]),
        node,
        exits,
        NO_CORRIDOR,
      );
    }
  }

  private entersCorridor(bit: number, direction: number): boolean {
    const { words } = this.grid;
    const next = bit + this.rowBitSteps[direction];
    const side = this.rowBitSteps[direction ^ 1];
    return (bitAt(words, next) & ~bitAt(words, next + side) & ~bitAt(words, next - side)) !== 0;
  }

  /** Follows a passage one cell wide, round its bends, and queues only the junction at its end. */
  private walkCorridor(node: number, startBit: number, firstDirection: number): void {
    const { grid, goalRowBit, rowBitSteps } = this;
    const { words, wordsPerRow, firstRowWord } = grid;
    let bit = startBit;
    let ways = 1 << firstDirection;
    let direction = 0;
    let steps = 0;
    do {
      direction = 31 - Math.clz32(ways);
      bit = (bit + rowBitSteps[direction]) | 0;
      ways = waysOn(words, bit, wordsPerRow, direction);
      steps++;
    } while ((SINGLE_WAYS >> ways) & 1 && bit !== goalRowBit && steps < MAX_CORRIDOR_STEPS);
    this.expansions += steps >> 3;
    if (ways === 0 && bit !== goalRowBit) return;
    const y = (((bit >> 5) - firstRowWord) / wordsPerRow) | 0;
    const x = bit - ((firstRowWord + Math.imul(y, wordsPerRow)) << 5);
    this.queue(x, y, node, junctionExits(words, bit, wordsPerRow, ways), (steps << 2) | direction);
  }
}

/** The cost of a move where no wall is in the way. Masks, since branches here cannot be predicted. */
function openCost(offsetX: number, offsetY: number): number {
  const across = (offsetX ^ (offsetX >> 31)) - (offsetX >> 31);
  const down = (offsetY ^ (offsetY >> 31)) - (offsetY >> 31);
  const lesser = down + ((across - down) & ((across - down) >> 31));
  return (across + down) * STRAIGHT_COST + lesser * (DIAGONAL_COST - 2 * STRAIGHT_COST);
}
