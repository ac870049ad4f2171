import type { Grid } from "../map/grid.js";
import type { Cell } from "../math/geometry.js";
import type { CellChange } from "../protocol/map-info.js";

interface Door extends CellChange {
  /** False while a reloaded map has the cell that way anyhow, or does not have it. */
  readonly differs: boolean;
}

/** The cells that the game has opened or closed, and not set back. */
export class Doors {
  readonly #byCell = new Map<string, Door>();

  /** What turns the map's grid into the live one. */
  get changes(): CellChange[] {
    return [...this.#byCell.values()].filter(({ differs }) => differs);
  }

  /** Call for a cell that has really changed. */
  note({ x, y }: Cell, blocked: boolean): void {
    const key = `${x},${y}`;
    if (this.#byCell.get(key)?.differs) this.#byCell.delete(key);
    else this.#byCell.set(key, { x, y, blocked, differs: true });
  }

  /** Sets the same cells on another map's grid, on which they may have moved, and returns the doors of that. */
  carryTo(grid: Grid, moved: (cell: Cell) => Cell = (cell) => cell): Doors {
    const doors = new Doors();
    for (const { blocked, ...cell } of this.#byCell.values()) {
      const { x, y } = moved(cell);
      const differs = grid.contains(x, y) && grid.setBlocked(x, y, blocked);
      doors.#byCell.set(`${x},${y}`, { x, y, blocked, differs });
    }
    return doors;
  }
}
