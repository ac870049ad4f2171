import { Frontier, NO_NODE } from "./frontier.js";
import { bitAt, highestBit, lowestBit, PackedGrid } from "./packed-grid.js";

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
/** A winding corridor gets a queued node this often, which ends the walk round a closed loop. */
const MAX_BENDS_IN_A_ROW = 32;

/** Directions 0 to 3 are east, south, west and north; 4 + d lies between d and the next one clockwise. */
const STEP_X = Int32Array.of(1, 0, -1, 0, 1, -1, -1, 1);
const STEP_Y = Int32Array.of(0, 1, 0, -1, 1, 1, -1, -1);
const ALL_EXITS = 0xff;

const AHEAD_FREE = 1;
const LOWER_SIDE_OPENS = 2;
const HIGHER_SIDE_OPENS = 4;

/** The exits of a jump point, indexed by `direction * 8` plus the three flags above. */
const EXITS = Int32Array.from({ length: 32 }, (_, index: number): number => {
  const direction = index >> 3;
  const lowerSide = direction & 1 ? 2 : 3;
  const ahead = index & AHEAD_FREE;
  const turn = (side: number): number => {
    const diagonal = 4 + (side === ((direction + 1) & 3) ? direction : side);
    return (1 << side) | (ahead << diagonal);
  };
  return (
    (ahead << direction) |
    (index & LOWER_SIDE_OPENS ? turn(lowerSide) : 0) |
    (index & HIGHER_SIDE_OPENS ? turn(lowerSide ^ 2) : 0)
  );
});

export const NO_PATH = -1;
export const LIMIT_REACHED = -2;

const NO_GRID = new PackedGrid(0, 0);

/**
 * A* over jump points, with no corner cutting. Of all equally short paths it follows only those that take
 * their diagonal steps first, and those turn only where a wall beside them ends.
 */
export class JumpSearch {
  readonly frontier = new Frontier();
  private grid = NO_GRID;
  private goalX = 0;
  private goalY = 0;
  private goalRowBit = 0;
  private goalColumnBit = 0;
  private expansions = 0;

  /** Gives the goal's node in `frontier`, `NO_PATH` or `LIMIT_REACHED`. Both ends must be free cells. */
  run(grid: PackedGrid, x: number, y: number, goalX: number, goalY: number, maxExpansions: number): number {
    const { frontier } = this;
    this.grid = grid;
    this.goalX = goalX;
    this.goalY = goalY;
    this.goalRowBit = grid.rowBit(goalX, goalY);
    this.goalColumnBit = grid.columnBit(goalX, goalY);
    this.expansions = 0;
    frontier.offer(x, y, NO_NODE, 0, ALL_EXITS, 0);

    for (let node = frontier.takeBest(); node !== NO_NODE; node = frontier.takeBest()) {
      const nodeX = frontier.x[node];
      const nodeY = frontier.y[node];
      if (nodeX === goalX && nodeY === goalY) return node;
      // Negated so that a bound of NaN stops the search too.
      if (!(this.expansions++ < maxExpansions)) return LIMIT_REACHED;
      for (let exits = frontier.exits[node]; exits !== 0; exits &= exits - 1) {
        const direction = lowestBit(exits);
        if (direction < 4) this.jumpStraight(node, nodeX, nodeY, 0, direction);
        else this.jumpDiagonally(node, nodeX, nodeY, direction);
      }
    }
    return NO_PATH;
  }

  /** Forgets the last search, and lets go of its grid. */
  clear(): void {
    this.frontier.clear();
    this.grid = NO_GRID;
  }

  /** The cost to the goal if there were no walls. */
  private estimate(x: number, y: number): number {
    const across = Math.abs(x - this.goalX);
    const down = Math.abs(y - this.goalY);
    return (across + down) * STRAIGHT_COST + Math.min(across, down) * (DIAGONAL_COST - 2 * STRAIGHT_COST);
  }

  private queue(x: number, y: number, parent: number, cost: number, exits: number): void {
    const remaining = this.estimate(x, y);
    this.frontier.offer(x, y, parent, cost, exits, cost + remaining + remaining * TIE_BREAK_WEIGHT);
  }

  private jumpDiagonally(node: number, startX: number, startY: number, direction: number): void {
    const { grid } = this;
    const { words } = grid;
    const stepX = STEP_X[direction];
    const stepY = STEP_Y[direction];
    const rowStep = Math.imul(stepY, grid.wordsPerRow << 5);
    const horizontal = 1 - stepX;
    const vertical = 2 - stepY;
    const detourLimit = this.estimate(startX, startY) + DIAGONAL_DETOUR_COST;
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
      if (bit === this.goalRowBit || steps * DIAGONAL_COST + this.estimate(x, y) > detourLimit) {
        const exits = (1 << direction) | (1 << horizontal) | (1 << vertical);
        this.queue(x, y, node, this.frontier.cost[node] + steps * DIAGONAL_COST, exits);
        return;
      }
      this.expansions++;
      this.jumpStraight(node, x, y, steps, horizontal);
      this.jumpStraight(node, x, y, steps, vertical);
    }
  }

  /** Runs to the next jump point and queues it. A bend that offers no choice is taken on the spot. */
  private jumpStraight(
    node: number,
    startX: number,
    startY: number,
    diagonalSteps: number,
    startDirection: number,
  ): void {
    const { grid, frontier } = this;
    const { words } = grid;
    let parent = node;
    let x = startX;
    let y = startY;
    let direction = startDirection;
    let straightSteps = 0;
    for (let bends = 0; ; bends++) {
      const vertical = direction & 1;
      const start = vertical ? grid.columnBit(x, y) : grid.rowBit(x, y);
      const goal = vertical ? this.goalColumnBit : this.goalRowBit;
      const lineWords = vertical ? grid.wordsPerColumn : grid.wordsPerRow;
      const sign = 1 - (direction & 2);
      const stop = sign > 0 ? scanUp(words, start, lineWords) : scanDown(words, start, lineWords);
      let steps = Math.imul(stop - start, sign);
      let exits = 0;
      const stepsToGoal = Math.imul(goal - start, sign);
      if (stepsToGoal >>> 0 <= steps >>> 0) steps = stepsToGoal;
      else if (bitAt(words, stop)) exits = EXITS[(direction << 3) | openings(words, stop, sign, lineWords)];
      else {
        frontier.nodeCount -= bends;
        return;
      }
      x += Math.imul(steps, STEP_X[direction]);
      y += Math.imul(steps, STEP_Y[direction]);
      straightSteps += steps;
      if (exits === 0 || (exits & (exits - 1)) !== 0 || bends === MAX_BENDS_IN_A_ROW) {
        const cost = frontier.cost[node] + diagonalSteps * DIAGONAL_COST + straightSteps * STRAIGHT_COST;
        this.queue(x, y, parent, cost, exits);
        return;
      }
      this.expansions++;
      parent = frontier.addBend(x, y, parent);
      direction = highestBit(exits);
    }
  }
}

/** The first bit above `start` that is blocked, or where a wall in a neighbouring line has just ended. */
function scanUp(words: Int32Array, start: number, lineWords: number): number {
  let wanted = -2 << start;
  let lowerCarry = 0;
  let higherCarry = 0;
  for (let index = start >> 5; ; index++) {
    const lower = words[index - lineWords];
    const higher = words[index + lineWords];
    const opens = (lower & ~((lower << 1) | lowerCarry)) | (higher & ~((higher << 1) | higherCarry));
    const stops = (~words[index] | opens) & wanted;
    if (stops !== 0) return (index << 5) + lowestBit(stops);
    wanted = -1;
    lowerCarry = lower >>> 31;
    higherCarry = higher >>> 31;
  }
}

/** The mirror image of `scanUp`. */
function scanDown(words: Int32Array, start: number, lineWords: number): number {
  let wanted = ~(-1 << start);
  let lowerCarry = 0;
  let higherCarry = 0;
  for (let index = start >> 5; ; index--) {
    const lower = words[index - lineWords];
    const higher = words[index + lineWords];
    const opens = (lower & ~((lower >>> 1) | lowerCarry)) | (higher & ~((higher >>> 1) | higherCarry));
    const stops = (~words[index] | opens) & wanted;
    if (stops !== 0) return (index << 5) + highestBit(stops);
    wanted = -1;
    lowerCarry = lower << 31;
    higherCarry = higher << 31;
  }
}

function openings(words: Int32Array, bit: number, sign: number, lineWords: number): number {
  const lower = bit - (lineWords << 5);
  const higher = bit + (lineWords << 5);
  return (
    (bitAt(words, bit + sign) * AHEAD_FREE) |
    ((bitAt(words, lower) & ~bitAt(words, lower - sign)) * LOWER_SIDE_OPENS) |
    ((bitAt(words, higher) & ~bitAt(words, higher - sign)) * HIGHER_SIDE_OPENS)
  );
}
