import type { Player, Point } from "../../client/index.js";
import type { Attempt } from "../cheats.js";
import { Backdrop } from "./backdrop.js";
import { Camera } from "./camera.js";
import { fitToScreen, type Pen, penOf } from "./canvas.js";
import { Crowd } from "./crowd.js";
import { Cutaway } from "./cutaway.js";
import { drawInterestBlocks, drawLedges, drawServerPosition, drawSpawns } from "./debug-layer.js";
import { drawDoors } from "./doors.js";
import { drawAttempt, drawPortal, drawPortalLabel, drawRoute } from "./markers.js";
import { Minimap } from "./minimap.js";
import type { Cover } from "./scenery.js";
import { Sight } from "./sight.js";
import { INK } from "./theme.js";
import { WallOverlay } from "./wall-overlay.js";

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
  readonly backdrop = new Backdrop(this.camera);
  readonly minimap: Minimap;
  readonly #pen: Pen;
  readonly #cutaway = new Cutaway();
  readonly #stillness = matchMedia("(prefers-reduced-motion: reduce)");
  #shown:
    | { readonly player: Player; readonly walls: WallOverlay; readonly crowd: Crowd; readonly sight: Sight }
    | undefined;
  #drawnAtMs = 0;

  constructor(canvas: HTMLCanvasElement, minimapCanvas: HTMLCanvasElement) {
    this.#pen = penOf(canvas, { alpha: false });
    this.minimap = new Minimap(minimapCanvas);
  }

  watch(player: Player): void {
    let mapName: string | undefined;
    player.on("map", (map) => {
      // A map that is reloaded changes under the players' feet, and nobody fades in again.
      const { crowd = new Crowd(), sight = new Sight() } = (map.name === mapName && this.#shown) || {};
      mapName = map.name;
      this.#shown = { player, walls: new WallOverlay(map), crowd, sight };
      // A click before the next frame would otherwise be taken from where the player was on the old map.
      this.camera.follow(player.position, fitToScreen(this.#pen), 0);
      this.backdrop.show(map);
    });
    player.on("cells", (cells) => {
      this.backdrop.cellsChanged(cells);
      this.#shown?.walls.cellsChanged();
    });
  }

  draw({ debug, steering, attempt, missingMaps }: Overlays): void {
    if (!this.#shown) return;
    const { player, walls, crowd, sight } = this.#shown;
    const { camera } = this;
    const pen = this.#pen;
    const nowMs = performance.now();
    const elapsedMs = nowMs - this.#drawnAtMs;
    this.#drawnAtMs = nowMs;
    // Read once: it is computed for the moment of reading, and the figure would shake against the camera.
    const { position } = player;
    const viewpoint = player.viewingFrom?.position ?? position;
    camera.follow(viewpoint, fitToScreen(pen), elapsedMs);
    const { scenery, hasArt } = this.backdrop;
    if (!scenery) {
      this.#drawVeil(1);
      return;
    }
    sight.update(player, elapsedMs);
    crowd.update(camera, sight, player, position, elapsedMs);
    pen.lineCap = "round";
    pen.lineJoin = "round";

    const animationMs = this.#stillness.matches ? 0 : nowMs;
    scenery.drawGround(pen, camera, animationMs);
    if (hasArt) drawDoors(pen, camera, player.debug.changedCells);
    for (const portal of player.map.portals)
      drawPortal(pen, camera, portal, {
        dead: missingMaps.includes(portal.map),
        faint: hasArt,
        nowMs: animationMs,
      });
    const { grid } = player.map;
    const { figurePx } = crowd;
    const coverOf = (at: Point): Cover | undefined => scenery.coverOf?.(at, figurePx, camera, grid);
    this.#cutaway.update(coverOf(viewpoint)?.isUnderRoof ?? false, elapsedMs);
    if (debug) {
      // No roof hides what the overlay is there to show.
      this.#cutaway.drawRoofs(pen, camera, scenery, grid);
      if (hasArt) walls.draw(pen, camera);
      drawLedges(pen, camera, player.map);
      drawSpawns(pen, camera, this.backdrop.spawns);
      drawInterestBlocks(pen, camera, player);
    }
    if (debug || !steering) drawRoute(pen, camera, [position, ...player.route], debug);
    if (debug) drawServerPosition(pen, camera, player);
    crowd.drawDots(pen);
    if (!debug) this.#cutaway.drawRoofs(pen, camera, scenery, grid);
    crowd.drawFigures(pen, coverOf, (at) => (debug ? 0 : this.#cutaway.opacityAt(camera, at)));
    if (!debug) sight.draw(pen, camera, viewpoint);
    for (const portal of player.map.portals)
      drawPortalLabel(pen, camera, portal, missingMaps.includes(portal.map));
    crowd.drawNames(pen);
    if (attempt) drawAttempt(pen, camera, attempt, nowMs);

    this.#drawVeil(1 - (nowMs - this.backdrop.shownAtMs) / ARRIVAL_FADE_MS);
    this.minimap.draw(scenery, camera, player);
  }

  #drawVeil(opacity: number): void {
    if (opacity <= 0) return;
    const pen = this.#pen;
    pen.globalAlpha = opacity;
    pen.fillStyle = INK;
    pen.fillRect(0, 0, this.camera.widthPx, this.camera.heightPx);
    pen.globalAlpha = 1;
  }
}
