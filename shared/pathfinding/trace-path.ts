import type { Cell } from "../math/geometry.js";
import { type Frontier, NO_CORRIDOR, NO_NODE } from "./frontier.js";
import { STEP_X, STEP_Y, waysOn } from "./moves.js";
import { highestBit, type PackedGrid } from "./packed-grid.js";

/** Lists the cells up to `goalNode`. Each leg is a corridor, or runs diagonally and then straight. */
export function tracePath(
  frontier: Frontier,
  goalNode: number,
  grid: PackedGrid,
  origin: Cell,
): { cells: Cell[]; length: number } {
  const { x: nodeX, y: nodeY, parent, corridor } = frontier;
  let steps = 0;
  let diagonalSteps = 0;
  for (let node = goalNode; parent[node] !== NO_NODE; node = parent[node]) {
    if (corridor[node] !== NO_CORRIDOR) {
      steps += corridor[node] >> 2;
      continue;
    }
    const across = Math.abs(nodeX[node] - nodeX[parent[node]]);
    const down = Math.abs(nodeY[node] - nodeY[parent[node]]);
    steps += Math.max(across, down);
    diagonalSteps += Math.min(across, down);
  }

  const cells = new Array<Cell>(steps + 1);
  const { x: originX, y: originY } = origin;
  let index = steps;
  let x = nodeX[goalNode];
  let y = nodeY[goalNode];
  for (let node = goalNode; parent[node] !== NO_NODE; node = parent[node]) {
    let direction = (corridor[node] & 3) ^ 2;
    for (let stepsLeft = corridor[node] >> 2; stepsLeft > 0; stepsLeft--) {
      cells[index--] = { x: originX + x, y: originY + y };
      x += STEP_X[direction];
      y += STEP_Y[direction];
      direction = highestBit(waysOn(grid.words, grid.rowBit(x, y), grid.wordsPerRow, direction));
    }
    const stepX = nodeX[parent[node]] < x ? -1 : 1;
    const stepY = nodeY[parent[node]] < y ? -1 : 1;
    let across = Math.abs(nodeX[parent[node]] - x);
    let down = Math.abs(nodeY[parent[node]] - y);
    for (; across > down; across--, x += stepX) cells[index--] = { x: originX + x, y: originY + y };
    for (; down > across; down--, y += stepY) cells[index--] = { x: originX + x, y: originY + y };
    for (; down > 0; down--, x += stepX, y += stepY) cells[index--] = { x: originX + x, y: originY + y };
  }
  cells[0] = { x: originX + x, y: originY + y };
  return { cells, length: steps - diagonalSteps + diagonalSteps * Math.SQRT2 };
}
