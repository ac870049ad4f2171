import { cellCenter, GRID_SIZE, type Player, type Point } from "../../client/index.js";
import { areaAround, Camera } from "./camera.js";
import { fillOval, fitToScreen, type Pen, penOf, strokeLine } from "./canvas.js";
import type { Scenery } from "./scenery.js";
import { GOLD, INK } from "./theme.js";

/** The whole map, with portals, everyone in view and what the main camera shows. */
export class Minimap {
  readonly #pen: Pen;
  readonly #camera = new Camera();

  constructor(canvas: HTMLCanvasElement) {
    this.#pen = penOf(canvas);
  }

  toUnits(point: Point): Point {
    return this.#camera.toUnits(point);
  }

  draw(scenery: Scenery, mainCamera: Camera, player: Player): void {
    const pen = this.#pen;
    const camera = this.#camera;
    this.#frame(scenery, player);
    const dot = (position: Point, color: string): void => {
      const { x, y } = camera.toScreen(position);
      fillOval(pen, INK, x, y, 4);
      fillOval(pen, color, x, y, 3);
    };
    const line = (color: string, widthPx: number, points: readonly Point[]): void => {
      pen.lineWidth = widthPx;
      strokeLine(
        pen,
        color,
        points.map((point) => camera.toScreen(point)),
      );
    };

    pen.imageSmoothingEnabled = camera.cellPx < 4;
    scenery.drawOverview(pen, camera);
    const { corners } = mainCamera;
    line("#ffffffb3", 1, [...corners, corners[0]]);
    line(GOLD, 1.5, [player.position, ...player.route]);
    for (const { x, y, width, height } of player.map.portals) {
      dot(cellCenter(x + (width - 1) / 2, y + (height - 1) / 2), "#b98aff");
    }
    pen.fillStyle = "#fff";
    const { eyes } = player;
    for (const { position } of player.others.values()) {
      if (!player.canSee(position, eyes)) continue;
      const { x, y } = camera.toScreen(position);
      pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    }
    dot(player.position, GOLD);
  }

  /** Makes the map fill the canvas. */
  #frame({ projection }: Scenery, { map }: Player): void {
    const camera = this.#camera;
    const { origin, width, height } = map.grid;
    const middle = { x: (origin.x + width / 2) * GRID_SIZE, y: (origin.y + height / 2) * GRID_SIZE };
    camera.projection = projection;
    camera.follow(middle, fitToScreen(this.#pen), 0);
    camera.tilePx = 1;
    const { left, top, right, bottom } = areaAround(
      camera.outlineOf({ left: 0, top: 0, right: width, bottom: height }),
    );
    camera.tilePx = Math.min(camera.widthPx / (right - left), camera.heightPx / (bottom - top));
  }
}
