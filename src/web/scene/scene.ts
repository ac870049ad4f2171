import type { Player } from "../../client/index.js";
import type { Attempt } from "../cheats.js";
import { Camera } from "./camera.js";
import { fitToScreen, type Pen, penOf } from "./canvas.js";
import { Crowd } from "./crowd.js";
import { drawInterestBlocks, drawServerPosition } from "./debug-layer.js";
import { drawAttempt, drawPortal, drawRoute } from "./markers.js";
import { Minimap } from "./minimap.js";
import { Sight } from "./sight.js";
import { Terrain } from "./terrain.js";
import { INK } from "./theme.js";

const ARRIVAL_FADE_MS = 400;

export interface Overlays {
  readonly debug: boolean;
  /** A held key has a route too, but only a click's is worth showing to a player. */
  readonly steering: boolean;
  readonly attempt: Attempt | undefined;
  /** Portals to these lead nowhere. */
  readonly missingMaps: readonly string[];
}

/** Draws the world around a player, layer by layer. */
export class Scene {
  readonly camera = new Camera();
  readonly minimap: Minimap;
  readonly #pen: Pen;
  readonly #stillness = matchMedia("(prefers-reduced-motion: reduce)");
  #shown:
    | { readonly player: Player; readonly terrain: Terrain; readonly crowd: Crowd; readonly sight: Sight }
    | undefined;
  #arrivedAtMs = 0;
  #drawnAtMs = 0;

  constructor(canvas: HTMLCanvasElement, minimapCanvas: HTMLCanvasElement) {
    this.#pen = penOf(canvas, { alpha: false });
    this.minimap = new Minimap(minimapCanvas);
  }

  watch(player: Player): void {
    player.on("map", (map) => {
      this.#shown = { player, terrain: new Terrain(map), crowd: new Crowd(), sight: new Sight() };
      this.#arrivedAtMs = performance.now();
      // A click before the next frame would otherwise be taken from where the player was on the old map.
      this.camera.follow(player.position, this.camera, 0);
    });
    player.on("cells", (cells) => this.#shown?.terrain.cellsChanged(cells));
  }

  draw({ debug, steering, attempt, missingMaps }: Overlays): void {
    if (!this.#shown) return;
    const { player, terrain, crowd, sight } = this.#shown;
    const { camera } = this;
    const pen = this.#pen;
    const nowMs = performance.now();
    const elapsedMs = nowMs - this.#drawnAtMs;
    this.#drawnAtMs = nowMs;
    // Read once: it is computed for the moment of reading, and the figure would shake against the camera.
    const { position } = player;
    camera.follow(position, fitToScreen(pen), elapsedMs);
    sight.update(player, elapsedMs);
    crowd.update(camera, sight, player, position, elapsedMs);
    pen.lineCap = "round";
    pen.lineJoin = "round";

    terrain.draw(pen, camera);
    if (debug) drawInterestBlocks(pen, camera, player);
    for (const portal of player.map.portals)
      drawPortal(pen, camera, portal, {
        dead: missingMaps.includes(portal.map),
        faint: false,
        nowMs: this.#stillness.matches ? 0 : nowMs,
      });
    if (debug || !steering) drawRoute(pen, camera, [position, ...player.route], debug);
    if (debug) drawServerPosition(pen, camera, player);
    crowd.drawFigures(pen);
    if (!debug) sight.draw(pen, camera, position);
    crowd.drawNames(pen);
    if (attempt) drawAttempt(pen, camera, attempt, nowMs);

    const veil = 1 - (nowMs - this.#arrivedAtMs) / ARRIVAL_FADE_MS;
    if (veil > 0) {
      pen.globalAlpha = veil;
      pen.fillStyle = INK;
      pen.fillRect(0, 0, camera.widthPx, camera.heightPx);
      pen.globalAlpha = 1;
    }
    this.minimap.draw(terrain.overview, camera, player);
  }
}
