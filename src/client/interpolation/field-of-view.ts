import type { Point } from "../../../shared/math/geometry.js";
import type { MapInfo } from "../../../shared/protocol/map-info.js";
import type { OwnSight, SightInfo } from "../../../shared/protocol/sight-info.js";
import { SightLines } from "../../../shared/sight/sight-lines.js";

/** Somebody by whom the player sees. */
export interface Eye {
  readonly position: Point;
  /** In units. */
  readonly range: number;
}

/** What the room has said of the player's sight and their team's. */
export class FieldOfView {
  own: OwnSight = {};
  readonly #ranges = new Map<string, number>();
  #lines: SightLines | undefined;

  take({ own, eyes }: SightInfo): void {
    if (own) {
      this.own = own;
      this.#ranges.clear();
    }
    for (const [id, range] of eyes) {
      if (range === null) this.#ranges.delete(id);
      else this.#ranges.set(id, range);
    }
  }

  /** Nothing if there is no fog. */
  eyes(ownId: string, positionOf: (id: string) => Point | undefined): Eye[] | undefined {
    const { from = ownId, range } = this.own;
    if (range === undefined) return undefined;
    return [...new Map([[from, range], ...this.#ranges])].flatMap(([id, range]) => {
      const position = positionOf(id);
      return position ? [{ position, range }] : [];
    });
  }

  linesOn({ grid, terrain }: MapInfo): SightLines {
    if (this.#lines?.grid !== grid) this.#lines = new SightLines(grid, terrain);
    return this.#lines;
  }
}
