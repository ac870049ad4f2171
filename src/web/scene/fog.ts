import { type Eye, GRID_SIZE, type Player } from "../../client/index.js";
import { type Area, type Camera, grown } from "./camera.js";
import { newPen, type Pen } from "./canvas.js";
import { INK } from "./theme.js";

const FOG_OPACITY = 0.62;
/** The fog is a small picture that is stretched over the ground, which softens its edges. */
const MOST_SAMPLES = 16_000;
const SAMPLES_PER_CELL = [4, 2, 1, 1 / 2];

/** Darkens what a player who has a sight cannot see. */
export class Fog {
  #mask = newPen(1, 1);

  draw(pen: Pen, camera: Camera, player: Player, eyes: Eye[]): void {
    const shown = grown(camera.area, 2);
    const perCell = SAMPLES_PER_CELL.find((count) => count * count * sizeOf(shown) <= MOST_SAMPLES) ?? 1 / 4;
    // On a lattice that stays where it is on the ground, or the edges would crawl.
    const [left, top] = [shown.left, shown.top].map((cells) => Math.floor(cells * perCell));
    const [width, height] = [shown.right - shown.left, shown.bottom - shown.top].map(
      (cells) => Math.ceil(cells * perCell) + 1,
    );
    const { grid } = player.map;
    const isClear = new Uint8Array(width * height);
    const isWall = new Uint8Array(width * height);
    for (let index = 0; index < isClear.length; index++) {
      const x = (left + (index % width) + 0.5) / perCell;
      const y = (top + Math.floor(index / width) + 0.5) / perCell;
      isWall[index] = Number(grid.blocked(Math.floor(x), Math.floor(y)));
      isClear[index] = Number(!isWall[index] && player.canSee({ x: x * GRID_SIZE, y: y * GRID_SIZE }, eyes));
    }

    if (this.#mask.canvas.width !== width || this.#mask.canvas.height !== height)
      this.#mask = newPen(width, height);
    const mask = this.#mask;
    const image = mask.createImageData(width, height);
    // No line ends inside a wall, yet the wall that ends one is seen.
    const reach = Math.ceil(perCell);
    const steps = Array.from({ length: reach }, (_, count) =>
      [1, -1, width, -width].map((step) => step * (count + 1)),
    ).flat();
    for (let index = 0; index < isClear.length; index++) {
      const isLit = isClear[index] || (isWall[index] && steps.some((step) => isClear[index + step]));
      image.data[4 * index + 3] = isLit ? 0 : 255 * FOG_OPACITY;
    }
    mask.putImageData(image, 0, 0);
    mask.globalCompositeOperation = "source-in";
    mask.fillStyle = INK;
    mask.fillRect(0, 0, width, height);

    pen.save();
    pen.transform(...camera.groundAt(left / perCell, top / perCell));
    pen.imageSmoothingEnabled = true;
    pen.drawImage(mask.canvas, 0, 0, width / perCell, height / perCell);
    pen.restore();
  }
}

function sizeOf({ left, top, right, bottom }: Area): number {
  return (right - left) * (bottom - top);
}
